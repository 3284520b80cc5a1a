/** What there is to pick from: runs, run files, vendors and models. */

import { existsSync, globSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { loadUserConfig } from "../../shared/config/user-config.ts";
import { call } from "../../shared/http/client.ts";
import { routes } from "../../shared/http/routes.ts";
import { isOwned, runPaths } from "../../shared/ledger/directory.ts";
import { serverAddress } from "../remote/address.ts";
import type { Where } from "../run/open.ts";
import type { Choice } from "./session.ts";

const RUN_FILE_BYTES = 1 << 20;

interface Listed {
  runId: string;
  isLive: boolean;
  changedMs?: number;
}

/** Those that are going come first, and on this machine then the newest. No ledger is read. */
export async function listRuns({ runsDir, server }: Where): Promise<Listed[]> {
  const runs: Listed[] = server
    ? (await call(serverAddress(server), routes.runs, {})).json
    : (existsSync(runsDir) ? readdirSync(runsDir) : []).flatMap((runId) => {
        const dir = join(runsDir, runId);
        const { mirror } = runPaths(dir);
        if (runId.startsWith(".") || !existsSync(mirror)) return [];
        return { runId, isLive: isOwned(dir), changedMs: statSync(mirror).mtimeMs };
      });
  return runs.toSorted(
    (a, b) => Number(b.isLive) - Number(a.isLive) || (b.changedMs ?? 0) - (a.changedMs ?? 0),
  );
}

export async function runChoices(where: Where): Promise<Choice[]> {
  return (await listRuns(where)).map(({ runId, isLive, changedMs }) => {
    const when = changedMs ? new Date(changedMs).toLocaleString("sv").slice(0, 16) : "not running";
    return { value: runId, detail: isLive ? "running" : when };
  });
}

/** YAML files here, or one folder down, that have a key of a run file. */
export function fileChoices(): Choice[] {
  return globSync(["*.{yaml,yml}", "*/*.{yaml,yml}"])
    .toSorted()
    .flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      const text = stats?.isFile() && stats.size < RUN_FILE_BYTES ? readFileSync(path, "utf8") : "";
      if (!/^(run_name|problem|coders):/m.test(text)) return [];
      return { value: path, detail: /^kind: *(\w+)/m.exec(text)?.[1] ?? "optimize" };
    });
}

/** From what `providers --json` prints. */
export function vendorChoices(json: string): Choice[] {
  type Row = Record<"key_variable" | "key_from", string | null> & {
    name: string;
    enabled: boolean;
  };
  return (JSON.parse(json) as Row[]).map(
    ({ name, enabled, key_variable: key, key_from: from }) => ({
      value: name,
      detail: key ? `${key} ${from ? `from ${from}` : "is not set"}` : "needs no key",
      isChosen: enabled,
    }),
  );
}

/** From what `models --all --json` prints: the picked ones, and those of the vendors that are on, if any is. */
export function modelChoices(json: string, vendors: Choice[]): Choice[] {
  const rows = JSON.parse(json) as { model: string; input: number; output: number }[];
  const prices = new Map(rows.map((row) => [row.model, `$${row.input} in, $${row.output} out`]));
  const enabled = [...prices.keys()].filter((model) =>
    vendors.some(({ value, isChosen }) => isChosen && model.startsWith(`${value}/`)),
  );
  const picked = loadUserConfig().default_models ?? [];
  return [...new Set([...picked, ...(enabled.length > 0 ? enabled : prices.keys())])].map(
    (value) => ({ value, detail: prices.get(value) ?? "", isChosen: picked.includes(value) }),
  );
}
