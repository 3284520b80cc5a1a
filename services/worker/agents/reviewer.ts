/** A reviewer has a sandbox with its context in it, and one form. It can reach nothing else of the run. */
import type { Finish, ReviewLease } from "../../../shared/protocol/api.ts";
import type { Holding } from "../../../shared/protocol/lease.ts";
import type { Clock } from "../attempt/clock.ts";
import type { Worktree } from "../attempt/worktree.ts";
import { type Tool, type Toolbox, toolbox } from "../toolbox/tool.ts";
import { fileTools } from "../tools/file-tools.ts";
import { isAttempt } from "./attempts.ts";
import { playScript } from "./scripted.ts";

type Attempt = Holding<ReviewLease> & { worktree: Worktree; clock: Clock };

/** The tool calls that are kept back for the form. */
const SPARE_CALLS = 3;

export async function review(attempt: Attempt): Promise<Finish> {
  const { agent } = attempt.lease;
  const tools = reviewTools(attempt);
  if (agent.adapter === "scripted") {
    await playScript(agent, attempt, tools, (edits) => attempt.worktree.apply(edits));
    return { outcome: { kind: "done" } };
  }
  const { coderStop, outage } = await (await import("./loop.ts")).runLoop(
    agent,
    attempt,
    tools,
    attempt.clock,
  );
  // A review that was given, and paid for, stands whatever became of the closing words.
  if (tools.isGiven()) return { outcome: { kind: "done" } };
  if (coderStop) return { outcome: { kind: "released" }, coderStop };
  return { outcome: outage ? { kind: "outage", error: outage } : { kind: "done" } };
}

function reviewTools(attempt: Attempt): Toolbox & { isGiven(): boolean } {
  const { api, job, lease } = attempt;
  let hasTried = false;
  let isGiven = false;
  const forms = lease.context.forms.map(
    ({ needsAttempt, ...spec }): Tool<unknown> => ({
      ...spec,
      async use(_, input) {
        if (needsAttempt && !hasTried)
          return "Refused: you have run no command that could find a fault. Make a real attempt first, with run_command.";
        const answer = await api.ask(job, { kind: "review", input });
        isGiven ||= !answer.startsWith("Error");
        return answer;
      },
    }),
  );
  const tools = toolbox([...fileTools, ...forms], { attempt });
  let callsLeft = lease.policies.maxToolCalls;
  return {
    ...tools,
    isGiven: () => isGiven,
    endsTurn: (name) => isGiven && tools.endsTurn(name),
    async use(name, json) {
      const answer = await tools.use(name, json);
      if (name === "run_command" && !answer.startsWith("Error"))
        hasTried ||= isAttempt(JSON.parse(json).command, lease.agent.adapter === "scripted");
      const isLate = --callsLeft <= SPARE_CALLS && !isGiven;
      return isLate ? `${answer}\nYour tool calls are running out. Give your review now.` : answer;
    },
  };
}
