/** How a session opens: on the run that was named, on the only one that is going, or with advice. */
import { plural } from "../../shared/base/text.ts";
import { table } from "../io/output.ts";
import { listRuns } from "./choices.ts";
import type { Session } from "./session.ts";

/** Rejects if the run or the fleet cannot be found, before any face has taken the screen. */
export async function greet(session: Session, id: string | undefined): Promise<void> {
  if (id !== undefined) return session.attach(id);
  const runs = await listRuns(session.setting);
  const live = runs.filter(({ isLive }) => isLive);
  if (live[0] && live.length === 1) return session.attach(live[0].runId);
  const found = `${plural(runs.length, "run")}${live.length > 0 ? `, ${live.length} running` : ""}`;
  const advice = table([
    ["  /run", "start a run from its file"],
    ...(runs.length > 0 ? [["  /attach", `choose among ${found}`] as const] : []),
    ["  /models", "choose the coders"],
    ["  /help", "list every command"],
  ]);
  session.print(["Agents propose; an executable gate admits.", "", ...advice].join("\n"));
}
