/** Freezes what a `verify` run is about: its source, the part that was picked, and the user's own claims. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError, LimitError } from "../../../shared/base/errors.ts";
import { type File, type Files, filterFiles } from "../../../shared/base/files.ts";
import { readFolder } from "../../../shared/base/folder.ts";
import { limits } from "../../../shared/base/limits.ts";
import { isReserved } from "../../../shared/base/scope.ts";
import { didYouMean, listed } from "../../../shared/base/text.ts";
import { toTree } from "../../../shared/base/trees.ts";
import { displayPath } from "../../../shared/base/user-files.ts";
import type { LoadOptions } from "../../../shared/config/loaded-run.ts";
import { readSandbox } from "../../../shared/config/settings.ts";
import { locate, Source } from "../../../shared/config/source.ts";
import { describeSecret, secretIn } from "../../../shared/secrets/find.ts";
import { hasSecretName } from "../../../shared/secrets/names.ts";
import { acquire } from "../../../shared/sources/acquire.ts";
import { isRemote } from "../../../shared/sources/locator.ts";
import { compile, withSubmission } from "../claims/compile.ts";
import { measureCoverage } from "../claims/coverage.ts";
import { findSpans, type Texts, textsIn } from "../claims/source-text.ts";
import { ClaimsFile } from "../schemas/claims-file.ts";
import type { Landmark, List, Mirror, Problem, Span } from "../schemas/records.ts";
import { checkerFiles } from "./checker/files.ts";
import { readOutline, splitIntoParts } from "./outline/outline.ts";
import type { VerifyFile } from "./schema.ts";

/** Room for the longest list. */
const CLAIMS_BYTES = 16 * 2 ** 20;

export async function freezeProblem(
  source: Source,
  file: VerifyFile,
  { name, isListedWhole }: { name: string; isListedWhole: boolean },
  options: LoadOptions,
): Promise<{ problem: Problem; blobs: Buffer[]; notices: string[] }> {
  const isDeferred = options.isOffline && file.source.some(isRemote);
  if (isDeferred)
    source.notice([], "its source is on the web, and is fetched only when the run starts");
  if (file.checks && !file.claims) throw source.fault(["checks"], 'needs "claims" beside it.');
  if (file.approve_claims && file.claims)
    source.notice(["approve_claims"], "has no effect, since the claims are your own");
  // Its own faults need no source, so they are found before a download, and by `plan`.
  const claims = file.claims ? readClaims(locate(source, ["claims"], file.claims)) : undefined;
  const { files, paths, mirrors, withheld } = await mirrorAll(
    source,
    isDeferred ? [] : file.source,
    file,
    options,
  );
  if (withheld.length > 0) source.notice([], `left out of the source: ${listed(withheld)}`);
  const texts = textsIn(files, paths);
  const read = await readOutline(texts);
  const { landmarks: outline, macros } = read;
  const focus = isDeferred ? [] : resolveFocus(source, file.only ?? [], texts, outline);
  const own =
    claims && !isDeferred ? ownClaims(source, file, claims, { texts, focus, outline }) : undefined;
  const [tree, checker, checks] = [toTree(files), toTree(checkerFiles()), own && toTree(own.files)];
  return {
    problem: {
      ...{ name, mirrors, focus, outline, macros, texts: paths, list: own?.list, data: [] },
      parts: claims || isListedWhole ? [] : splitIntoParts(read, focus),
      trees: { source: tree.hash, checks: checks?.hash, checker: checker.hash },
      needsApproval: file.approve_claims,
      timeoutMs: Math.ceil(file.timeout_seconds * 1000),
      sandbox: readSandbox(file),
    },
    blobs: [...tree.blobs, ...checker.blobs, ...(checks?.blobs ?? [])],
    notices: own?.notices ?? [],
  };
}

/** Several sources get a numbered folder each. */
async function mirrorAll(
  source: Source,
  locators: string[],
  { research }: VerifyFile,
  { say }: LoadOptions,
): Promise<{ files: Files; paths: string[]; mirrors: Mirror[]; withheld: string[] }> {
  const where = source.where([source.peek("paper") === undefined ? "source" : "paper"]);
  const files = new Map<string, File>();
  const paths: string[] = [];
  const mirrors: Mirror[] = [];
  const withheld: string[] = [];
  for (const [index, locator] of locators.entries()) {
    const acquired = await acquire(locator, {
      folder: source.folder,
      sources: research.sources ?? [],
      signal: new AbortController().signal,
      onFetch: ({ url, status, error }) => say?.(`fetched ${url}: ${status ?? error}`),
    }).catch((error: unknown) => {
      throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
    });
    const prefix = locators.length > 1 ? `${index + 1}/` : "";
    for (const [path, each] of acquired.files) files.set(prefix + path, each);
    paths.push(...acquired.texts.map((path) => prefix + path));
    withheld.push(...acquired.withheld);
    mirrors.push(acquired.provenance);
  }
  if (locators.length > 0 && paths.length === 0)
    throw new InputError(`${where}: there is no text to take claims from. Name a document too.`);
  return { files, paths, mirrors, withheld };
}

function resolveFocus(source: Source, picks: string[], texts: Texts, outline: Landmark[]): Span[] {
  return picks.flatMap((pick, index) => {
    const spans = findSpans(pick, texts, outline);
    if (/^\d+$/.test(pick) && spans.length > 0)
      source.notice(
        ["only", index],
        `is taken as line ${pick}. For a section, write "Section ${pick}"`,
      );
    if (spans.length > 0) return spans;
    const names = outline.flatMap(({ title, labels }) => [title ?? [], labels].flat());
    const fix =
      didYouMean(pick, names) ||
      ` Give a section's title, a LaTeX label, an equation such as (4), or lines such as 10-25.`;
    throw source.fault(["only", index], `names nothing in the source.${fix}`);
  });
}

function readClaims(path: string): { source: Source; given: ClaimsFile } {
  const source = new Source(path, undefined, CLAIMS_BYTES);
  return { source, given: source.parse(ClaimsFile) };
}

function ownClaims(
  run: Source,
  file: VerifyFile,
  { source, given }: ReturnType<typeof readClaims>,
  context: { texts: Texts; focus: Span[]; outline: Landmark[] },
): { list: List; files: Files; notices: string[] } {
  const { list, faults } = compile(given, { ...context, known: new Map() });
  if (list.claims.length === 0) faults.push({ key: ["claims"], text: "is empty. Add a claim." });
  for (const [index, { supersedes }] of list.claims.entries()) {
    if (supersedes)
      faults.push({
        key: ["claims", index, "supersedes"],
        text: "is for a correction that the run makes after a refutation. Remove it.",
      });
  }
  if (faults.length > 0)
    throw new InputError(
      faults
        .slice(0, 20)
        .map(({ key, text }) => `${source.where(key)}: ${text}`)
        .join("\n"),
    );
  const { missed } = measureCoverage(context.texts, context, list);
  const lines = listed(missed.map(({ file: name, line }) => `${name}:${line}`));
  if (lines) source.notice([], `no claim quotes these lines, which state a relation: ${lines}`);
  const folder = file.checks ? locate(run, ["checks"], file.checks) : join(source.folder, "checks");
  return { list, files: withSubmission(checksIn(folder), list), notices: source.notices };
}

function checksIn(folder: string): Files {
  if (!existsSync(folder)) return new Map();
  const fault = (text: string): InputError => new InputError(`${displayPath(folder)}: ${text}`);
  if (!statSync(folder).isDirectory()) throw fault("must be the folder that holds the checks.");
  try {
    const isKept = (path: string): boolean => !isReserved(path) && !path.includes("__pycache__/");
    const files = readFolder(folder, isKept, { ...limits.candidate, name: "the checks" });
    const [link] = filterFiles(files, (_, { mode }) => mode === "link").keys();
    if (link) throw fault(`${link} is a link. Put the file itself there.`);
    if (files.keys().some((path) => /^(data\.json(\/|$)|submission\.json\/)/.test(path)))
      throw fault("data.json and submission.json are the gate's own names. Rename yours.");
    for (const [path, { bytes }] of files) {
      if (hasSecretName(path))
        throw fault(`${path} may hold a secret, and agents would see it. Move it elsewhere.`);
      const secret = secretIn(path, bytes);
      if (secret) throw fault(`${describeSecret(path, secret)}.`);
    }
    return files;
  } catch (error) {
    throw error instanceof LimitError ? fault(`${error.message}.`) : error;
  }
}
