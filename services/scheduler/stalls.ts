/**
 * The watchdog's rules on a coder's conduct. They are pure, count events and not seconds, and no
 * model has a say in them. They are applied as each event is written, so that a kill lands before
 * the next call is paid for.
 */

import { listed, plural } from "../../shared/base/text.ts";
import { Alarm, type Draft } from "../../shared/events/events.ts";
import type { Settings } from "../../shared/events/settings.ts";
import { coderConduct } from "../../shared/run/conduct.ts";
import type { RunState } from "../../shared/run/kind.ts";
import type { Conduct, Habit } from "../../shared/run/oversight.ts";
import { coderState, findCoderAttempt, must } from "../../shared/run/state.ts";

const actions = Alarm.shape.action.options;

/** The count at which each action is due. Chi's `repeat_k` counts the first proposal too. */
function thresholds({
  repeatCount,
  idleIterations,
}: Settings["policies"]): [Habit, [nudge: number, redirect: number, kill: number]][] {
  return [
    ["repeats", [1, Math.max(1, repeatCount - 1), Math.max(2, 2 * repeatCount - 1)]],
    ["timeouts", [1, 1, 2]],
    ["idle", [Math.ceil(idleIterations / 4), Math.ceil(idleIterations / 2), idleIterations]],
  ];
}

export function stalledCoder(state: RunState): Draft[] | undefined {
  const { epoch, settings, watch } = state;
  const coderId = watch.suspect;
  if (coderId === undefined || coderState(state, coderId).stop) return undefined;
  const conduct = coderConduct(state, coderId);
  if (conduct.kills >= settings.policies.maxKills && !findCoderAttempt(state, coderId)) {
    const reason = `the watchdog killed it ${plural(conduct.kills, "time")}, lastly for ${conduct.alarm?.evidence}`;
    return [{ type: "coder.retired", epoch, coderId, cause: "stalled", reason }];
  }
  const alarm = alarmFor(state, conduct);
  if (!alarm) return undefined;
  const acted: Draft = { type: "watchdog.acted", number: watch.actions + 1, coderId, ...alarm };
  const attempt = alarm.action === "kill" ? findCoderAttempt(state, coderId) : undefined;
  // An outside agent's worktree is on its own disk, so its session is not pulled from under it.
  if (!attempt || attempt.socket) return [acted];
  return [acted, { type: "attempt.ended", attemptId: attempt.id, outcome: { kind: "killed" } }];
}

/** The sternest action that is due, unless one as stern has been taken over some habit already. */
function alarmFor(state: RunState, conduct: Conduct): Alarm | undefined {
  const due = thresholds(state.settings.policies).map(([signal, counts]) => ({
    signal,
    rank: counts.findLastIndex((count) => conduct.counts[signal] >= count),
  }));
  const { signal, rank } = due.reduce((most, each) => (each.rank > most.rank ? each : most));
  const action = actions[rank];
  if (!action || rank <= (conduct.taken ? actions.indexOf(conduct.taken) : -1)) return undefined;
  return { signal, action, evidence: describeHabit(state, conduct, signal) };
}

function describeHabit(state: RunState, { counts, recent }: Conduct, habit: Habit): string {
  const { noun } = state.kind.presenter;
  if (habit === "idle") return `${plural(counts.idle, "iteration")} in a row with no new ${noun}`;
  if (habit === "timeouts")
    return `${plural(counts.timeouts, "iteration")} that ran out of time with nothing submitted`;
  const names = recent.slice(-counts.repeats).map((id) => `#${must(state.nodes, id).number}`);
  return `${plural(counts.repeats, "repeat")} in a row of its own earlier work (${listed(names)})`;
}
