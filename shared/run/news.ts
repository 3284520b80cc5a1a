/** What the operator has asked to be told, and has not yet been. It holds no words of an agent's. */
import { kinds } from "../../kinds/index.ts";
import type { Event } from "../events/events.ts";
import { plural } from "../base/text.ts";
import type { Topic } from "../events/settings.ts";
import { must, type RunState } from "./state.ts";

export interface News {
  /** The number of the event that it tells of. */
  about: number;
  topic: Topic;
  text: string;
}

export function foldNews(state: RunState, event: Event): void {
  const { topics, webhook, webhookVariable, command } = state.settings.notify;
  if (event.type === "operator.told")
    state.untold = state.untold.filter(({ about }) => about > event.about);
  const [topic, text] = ((webhook ?? webhookVariable ?? command) && toNews(state, event)) || [];
  if (topic && text && topics.includes(topic)) state.untold.push({ about: event.seq, topic, text });
}

function toNews(state: RunState, event: Event): [Topic, string] | undefined {
  const kind = kinds[state.kind];
  switch (event.type) {
    case "node.settled": {
      const node = must(state.nodes, event.nodeId);
      const isGain = kind.assess(state, node).outcome === "gain";
      return isGain ? ["champion", kind.progress(state, node)] : undefined;
    }
    case "node.held":
      return ["approval", kind.progress(state, must(state.nodes, event.nodeId))];
    case "approval.requested":
      return ["approval", `#${must(state.nodes, event.nodeId).number}: ${event.question}`];
    case "watchdog.acted":
      return event.action === "kill"
        ? ["stall", `the watchdog killed ${event.coderId ?? event.attemptId}: ${event.evidence}`]
        : undefined;
    case "coder.retired":
      return event.cause === "budget" || event.cause === "vendor"
        ? undefined
        : ["stall", `${event.coderId} has been retired`];
    case "task.stranded":
      return ["stall", `work is waiting, because ${event.reason}`];
    case "model.down":
      return ["stall", `${event.model} is not answering, and its coders are waiting for it`];
    case "vendor.benched":
      return ["stall", `${event.vendor} refuses the key or is out of credit`];
    case "round.ended":
      return event.rung === "ask"
        ? [
            "stall",
            `no gain in ${plural(state.rounds.dry, "round")}${kind.search ? ", and the director has nothing left to try" : ""}`,
          ]
        : undefined;
    case "run.ended":
      return ["end", `${event.status}: ${event.reason.split("\n")[0]}`];
    default:
      return undefined;
  }
}
