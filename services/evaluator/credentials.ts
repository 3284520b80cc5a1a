/** What a set-up prints and writes is kept, and reaches coders. A registry's credentials must not. */
import { type File, fileParts } from "../../shared/base/files.ts";
import { pacer } from "../../shared/base/pace.ts";
import type { Launched } from "../../shared/run/launch.ts";
import type { RegistryAccess } from "../../shared/sandbox/registries.ts";

/** No credential is longer, so none can hide across two parts of a file. */
const OVERLAP_CHARS = 8_192;

export async function withoutCredentials(
  ran: Launched,
  { redact }: RegistryAccess,
): Promise<Launched> {
  const kept = new Map(ran.kept);
  const pace = pacer();
  for (const [path, file] of ran.kept) {
    // Latin-1 gives back every byte as it was, whatever the file holds.
    if (holdsCredential(file, redact))
      kept.set(path, {
        mode: file.mode,
        bytes: Buffer.from(redact(file.bytes.toString("latin1")), "latin1"),
      });
    await pace();
  }
  return { ...ran, stdout: redact(ran.stdout), stderr: redact(ran.stderr), kept };
}

function holdsCredential(file: File, redact: (text: string) => string): boolean {
  let text = "";
  for (const part of fileParts(file)) {
    text = text.slice(-OVERLAP_CHARS) + part.toString("latin1");
    if (redact(text) !== text) return true;
  }
  return false;
}
