import { modelName, ownModel, type Reviewer } from "../events/settings.ts";
import { meteredModel } from "./agents.ts";
import { type readCoders, scriptedAgent } from "./coders.ts";
import type { ReviewerEntry } from "./schemas/agents.ts";
import type { Source } from "./source.ts";

/** One with no model of its own has the first coder's. */
export function readReviewer(
  source: Source,
  role: string,
  entry: ReviewerEntry,
  { catalogue, coders, blobs }: ReturnType<typeof readCoders>,
): Reviewer {
  const key = ["reviewers", role];
  if (entry.adapter === "scripted") return scriptedAgent(source, key, entry.script, blobs);
  if (entry.script) throw source.fault([...key, "script"], 'needs "adapter: scripted" beside it.');
  const own = coders.map(ownModel).find((model) => model && !model.isSubscription);
  const name = entry.model ?? (own && modelName(own));
  if (!name)
    throw source.fault(
      key,
      `missing. Name its model, as in "${role}: anthropic/claude-sonnet-5-5".`,
    );
  return { adapter: "loop", ...meteredModel(source, catalogue, name, entry, [...key, "model"]) };
}
