/** What the page shows of a run's past, which the run's own fold forgets. */
import type { Event, Speaker, Work } from "../events/events.ts";
import { emptySpend, foldSpend, type Spend, totalCharged } from "./spend.ts";
import { attemptTaskId } from "./work.ts";

export interface Transcript {
  attemptId: string;
  who: string;
  at: string;
  /** Blobs. */
  context: string;
  messages: { from: Speaker; content: string }[];
  outcome: string | undefined;
}

export interface Happening {
  at: string;
  source: "operator" | "director" | "watchdog" | "run";
  what: string;
  detail: string;
}

export interface History {
  /** The time that the run has been running, without the gaps before its resumes. */
  elapsedMs: number;
  latestAt: string;
  spend: Spend;
  /** What the run had used when each node was settled. */
  settled: Map<string, { elapsedMs: number; nanoUsd: number }>;
  /** Whom each task is for, unless it is a step of the gate. */
  agents: Map<string, string>;
  transcripts: Map<string, Transcript>;
  happenings: Happening[];
}

export function startHistory(): History {
  return {
    ...{ elapsedMs: 0, latestAt: "", spend: emptySpend(), settled: new Map() },
    ...{ agents: new Map(), transcripts: new Map(), happenings: [] },
  };
}

export function foldHistory(history: History, event: Event): void {
  const { at } = event;
  const isAfterGap = event.type === "run.resumed" || event.type === "run.recovered";
  if (history.latestAt && !isAfterGap)
    history.elapsedMs += Math.max(0, Date.parse(at) - Date.parse(history.latestAt));
  history.latestAt = at;
  foldSpend(history.spend, event);
  foldTranscripts(history, event);
  if (event.type === "node.settled") {
    const { elapsedMs, spend } = history;
    history.settled.set(event.nodeId, { elapsedMs, nanoUsd: totalCharged(spend) });
  }
  const [source, what = "", detail = ""] = wordsFor(event) ?? [];
  if (source) history.happenings.push({ at, source, what, detail });
}

function foldTranscripts({ agents, transcripts }: History, event: Event): void {
  if (event.type === "task.planned" && event.work.kind !== "step")
    agents.set(event.taskId, nameAgent(event.work));
  if (event.type === "attempt.started" && event.pack) {
    const { attemptId, at, pack: context } = event;
    const who = agents.get(attemptTaskId(attemptId)) ?? "";
    transcripts.set(attemptId, { attemptId, who, at, context, messages: [], outcome: undefined });
  }
  if (event.type === "message.recorded")
    transcripts.get(event.attemptId)?.messages.push({ from: event.from, content: event.content });
  if (event.type === "attempt.ended") {
    const transcript = transcripts.get(event.attemptId);
    if (transcript) transcript.outcome = event.outcome.kind;
  }
}

function nameAgent(work: Work): string {
  if (work.kind === "iteration") return `${work.coderId}, iteration ${work.number}`;
  if (work.kind === "review") return `${work.role} review of ${work.nodeId.slice(0, 12)}`;
  return work.kind === "counsel" ? `director, ${work.rung}` : work.kind;
}

function wordsFor(event: Event): [Happening["source"], what: string, detail?: string] | undefined {
  switch (event.type) {
    case "run.started":
    case "run.resumed":
    case "run.recovered":
      return ["run", event.type.replace("run.", "")];
    case "run.ended":
      return ["run", event.status.replace("_", " "), event.reason];
    case "run.pausing":
      return ["operator", "asked for a pause"];
    case "steering.updated":
      return [event.layer, event.text ? "steered" : "cleared its steering", event.text];
    case "watchdog.acted":
      return [
        "watchdog",
        `${event.action}: ${event.coderId ?? event.attemptId}`,
        `${event.signal}: ${event.evidence}`,
      ];
    case "round.ended":
      return event.rung && ["director", `round ${event.round} ${event.reading}`, event.rung];
    case "island.founded":
      return ["director", `founded island ${event.island}`];
    case "coder.retired":
      return ["run", `stopped ${event.coderId}`, event.reason];
    case "model.down":
    case "model.dropped":
      return ["run", `${event.model} is ${event.type.replace("model.", "")}`, event.reason];
    case "vendor.benched":
      return ["run", `suspended ${event.vendor}`, event.reason];
    case "task.abandoned":
    case "task.stranded":
      return ["run", `${event.taskId} is ${event.type.replace("task.", "")}`, event.reason];
    case "notice.given":
      return ["run", `notice from ${event.attemptId}`, event.text];
    case "node.held":
      return ["run", `held ${event.nodeId.slice(0, 12)}`, event.evidence.join("\n")];
    case "node.decided":
    case "approval.closed":
      return (
        event.decision && [
          "operator",
          `${event.decision} ${event.nodeId.slice(0, 12)}`,
          event.reason,
        ]
      );
    case "approval.revoked":
      return ["operator", `took back the approval of ${event.nodeId.slice(0, 12)}`, event.reason];
    case "operator.overrode":
      return ["operator", `${event.subject}: ${event.status}`, event.reason];
    default:
      return undefined;
  }
}
