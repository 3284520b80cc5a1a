/** A context as an agent gets it: what its kind says, and then what the operator and the watchdog say. */

import type { ReadBlob } from "../base/files.ts";
import { sections } from "../base/text.ts";
import type { Alarm, Iteration } from "../events/events.ts";
import { findCoder } from "../events/settings.ts";
import { coderConduct } from "./conduct.ts";
import { type Context, withSections } from "./context.ts";
import type { RunState } from "./kind.ts";

export function coderContext(state: RunState, iteration: Iteration, read: ReadBlob): Context {
  const { coderId, number } = iteration;
  const { alarm } = coderConduct(state, coderId);
  const { maxIterations } = state.settings.policies;
  const context = withGoal(state, state.kind.planner.context(state, iteration, read));
  const image = findCoder(state.settings, coderId)?.image ?? context.resources.image;
  return withSections({ ...context, resources: { ...context.resources, image } }, [
    ["From the watchdog", alarm && watchdogWarning(alarm, state.kind.presenter.noun)],
    ["From the operator", state.steering.operator],
    [
      "Now",
      `This is your iteration ${number}${maxIterations === undefined ? "" : ` of ${maxIterations}`}.`,
    ],
  ]);
}

export function withGoal({ settings }: RunState, context: Context): Context {
  if (!settings.goal) return context;
  const [stable, changing] = context.prompt;
  const goal = sections([["What the operator wants", settings.goal]]);
  return { ...context, prompt: [`${stable}\n\n${goal}`, changing] };
}

/** `noun` is the kind's word for what an agent submits. */
export function watchdogWarning({ action, evidence }: Alarm, noun: string): string {
  if (action === "nudge") return `You have had ${evidence}. Only a new ${noun} moves the run on.`;
  const change =
    "Drop that line of work. Take the shortest different route that you can finish, and submit the result before you do anything else.";
  return action === "kill"
    ? `Your last attempt was stopped after ${evidence}. ${change}`
    : `You have had ${evidence}, and will be stopped if that goes on. ${change}`;
}
