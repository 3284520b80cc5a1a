/** The three notes, and the title of each wave's commit. They are rendered from the ledger, by no model. */

import { oneLine } from "../../../shared/base/text.ts";
import { must } from "../../../shared/run/state.ts";
import type { Packet, Run } from "../state/state.ts";
import { surveyClaims } from "../state/survey.ts";
import { trialsLeft } from "../state/triage.ts";
import { tally, verdictLine } from "./wording.ts";

const STATE_BYTES = 10_240;
const SHOWN = 10;
const LINE_CHARS = 200;

const TITLE =
  /^(feat|fix|perf|refactor|docs|test|build|ci|style|revert|chore|diag|exp|infra|notes)(\([a-z-]+\))?!?: \S.{0,99}$/;

export function renderNotes(run: Run): [path: string, text: string][] {
  return [
    ["notes/iteration.md", iterationNote(run)],
    ["notes/nodal.md", nodalNote(run)],
    ["notes/research-state.md", stateNote(run)],
  ];
}

/** Chandra's grammar, in which `!` says that an earlier result was overturned. */
export function checkTitle(title: string): string {
  if (TITLE.test(title)) return title;
  throw new Error(`the commit title ${JSON.stringify(title)} is not "type(scope): summary"`);
}

export function commitSubject(run: Run): string {
  const { latest, hasOverturned } = run.kindState.waves;
  const wave = latest.at(-1);
  const mark = hasOverturned || wave?.hasOverturned ? "!" : "";
  return checkTitle(`notes(wave)${mark}: after wave ${wave?.number ?? 0}, ${tally(run)}`);
}

function iterationNote(run: Run): string {
  const wave = run.kindState.waves.latest.at(-1);
  const line = ({ work, nodes }: Packet): string => {
    const outcome = nodes.map((node) => verdictLine(run, node)).join("; ") || "no progress";
    return `- ${oneLine(`${[work.strategy, ...(work.packet ?? [])].join(" ")}: ${outcome}`, 2 * LINE_CHARS)}`;
  };
  const packets = wave?.packets.slice(-2 * SHOWN).map(line) ?? [];
  return [`# Wave ${wave?.number ?? 0}`, "", ...packets, `- In all: ${tally(run)}`, ""].join("\n");
}

function nodalNote({ kindState }: Run): string {
  const rows = kindState.waves.latest.map(({ number, packets, packetSize, verdicts }) => {
    const counts = ["holds", "fails", "rejected"].map(
      (kind) => verdicts.filter((each) => each === kind).length,
    );
    return `| ${[number, packets.length, packetSize, ...counts].join(" | ")} |`;
  });
  const head = [
    "| Wave | Packets | Packet size | Held | Refuted | Rejected |",
    `|${" --- |".repeat(6)}`,
  ];
  return ["# The last waves", "", ...head, ...rows, ""].join("\n");
}

/** The oldest lessons give way. Each is an event, so `pawl search` still finds it. */
function stateNote(run: Run): string {
  const { kindState, settings, notes: recorded } = run;
  const { frontier } = surveyClaims(kindState);
  const next = frontier.slice(0, SHOWN).map((id) => {
    const entry = must(kindState.entries, id);
    const mode = entry.trials.at(-1)?.mode;
    const spent = trialsLeft(entry, settings) > 0 ? "" : ", and has no trial left";
    return `- ${id}${mode ? `, which last failed with ${mode}${spent}` : ""}`;
  });
  const head = [
    "# Research state",
    "",
    `${oneLine(run.problem.name, LINE_CHARS)}: ${tally(run)}.`,
    ...(next.length > 0 ? ["", "## Ready", "", ...next] : []),
    "",
    "## Lessons, newest first",
    "\n",
  ].join("\n");
  let note = head;
  for (const { author, text } of recorded.toReversed()) {
    const longer = `${note}- ${author}: ${text.replaceAll("<", "&lt;").replaceAll("![", "!\\[")}\n`;
    if (Buffer.byteLength(longer) > STATE_BYTES) break;
    note = longer;
  }
  return note;
}
