/** Keeps the operator's credentials out of a source that is mirrored from their own disk. */
import { InputError } from "../base/errors.ts";
import { type Files, filterFiles } from "../base/files.ts";
import { describeSecret, isSample, secretIn } from "../secrets/find.ts";
import { hasSecretName } from "../secrets/names.ts";
import { detectFormat } from "./formats.ts";

/** Throws if that would leave a document with no text. */
export function withoutSecrets(
  { files, texts }: { files: Files; texts: string[] },
  isCode = false,
): { files: Files; texts: string[]; withheld: string[] } {
  const reasons = new Map<string, string>();
  let refusal: string | undefined;
  for (const [path, { bytes }] of files) {
    // The text of a PDF or an HTML page lies beside it, and the two go together.
    const original = files.has(path.replace(/\.txt$/, "")) ? path.replace(/\.txt$/, "") : path;
    const isPaper = ["tex", "pdf", "html"].includes(detectFormat(original) ?? "");
    const secret = secretIn(path, bytes, { isSample: isPaper || isSample(path) });
    if (!secret && !hasSecretName(path)) continue;
    for (const each of [original, `${original}.txt`].filter((name) => files.has(name)))
      reasons.set(each, secret ? `a likely secret at ${path}:${secret.line}` : "a likely secret");
    if (secret && texts.includes(path)) refusal ??= describeSecret(path, secret);
  }
  const kept = texts.filter((path) => !reasons.has(path));
  if (refusal && kept.length === 0 && !isCode) throw new InputError(`${refusal}.`);
  return {
    files: filterFiles(files, (path) => !reasons.has(path)),
    texts: kept,
    withheld: [...reasons].map(([path, reason]) => `${path} (${reason})`),
  };
}
