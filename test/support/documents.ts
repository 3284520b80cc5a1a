/** PDFs and archives, and loopback servers to fetch them from. */
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { onTestFinished } from "vitest";

/** Each page is a list of lines. */
export function pdf(pages, trailer = "") {
  const kids = pages.map((_, index) => `${4 + 2 * index} 0 R`).join(" ");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} /MediaBox [0 0 612 792] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...pages.flatMap((lines, index) => {
      const ink = `BT /F 12 Tf 14 TL 72 720 Td ${lines.map((line) => `(${line}) '`).join(" ")} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * index} 0 R >>`,
        `<< /Length ${ink.length} >>\nstream\n${ink}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>`;
  return Buffer.from(`${body}${table}${end}\nstartxref\n${body.length}\n%%EOF\n`);
}

/** An entry is its content, or a header. */
export function tar(entries) {
  const archive = pack();
  for (const [name, entry] of Object.entries(entries)) {
    if (entry.type) archive.entry({ name, ...entry });
    else archive.entry({ name }, entry);
  }
  archive.finalize();
  return buffer(archive);
}
export const tgz = async (entries) => gzipSync(await tar(entries));

export async function listen(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A page is its body, or `[status, headers, body]`. */
export const serve = (pages) =>
  listen((request, response) => {
    const page = pages[request.url] ?? [404];
    const [status, headers, body] = Array.isArray(page) ? page : [200, {}, page];
    response.writeHead(status, headers).end(body);
  });
