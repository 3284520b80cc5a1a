/** The thread that `pdf.ts` starts. It posts one reading for each PDF, in order. */
import { parentPort, workerData } from "node:worker_threads";
import { extractText, getDocumentProxy } from "unpdf";
import { errorMessage } from "../base/errors.ts";
import { acquireLimits } from "./limits.ts";
import type { Reading } from "./pdf.ts";

for (const bytes of workerData as Uint8Array[]) {
  parentPort?.postMessage(await read(bytes).catch(explain));
}

async function read(bytes: Uint8Array): Promise<Reading> {
  const { pageCount } = acquireLimits.pdf;
  // PDF.js takes over the buffer that it is given, which other PDFs may share.
  const pdf = await getDocumentProxy(bytes.slice(), { verbosity: 0 });
  try {
    if (pdf.numPages > pageCount) {
      return {
        fault: `has ${pdf.numPages} pages, and a PDF may have at most ${pageCount}. Give only the pages that matter.`,
      };
    }
    const { text: pages } = await extractText(pdf, { mergePages: false });
    // A glyph that has no Unicode value can come out as NUL.
    const text = pages.join("\n\n").replaceAll("\0", "\ufffd");
    if (text.trim()) return { text: `${text}\n` };
    return {
      fault:
        "has no text layer, so it may be a scan. Add one with an OCR tool such as ocrmypdf, or give the LaTeX.",
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function explain(error: unknown): Reading {
  return error instanceof Error && error.name === "PasswordException"
    ? { fault: "is encrypted. Save a copy with no password, as `qpdf --decrypt` does." }
    : {
        fault: `is damaged or is not a PDF (${errorMessage(error)}). Download or export it again.`,
      };
}
