/** The automatic layer of steering: where a run stands. Every section is bounded, however long the run. */
import { kinds } from "../../kinds/index.ts";
import { describeDeadEnd } from "../../kinds/optimize/state/dead-ends.ts";
import { fenced, listed, oneLine, plural, type Section } from "../base/text.ts";
import { attemptIteration, coderState, must, type RunState } from "./state.ts";

const SHOWN = { verdicts: 8, deadEnds: 12, elsewhere: 4, attempts: 20, notes: 6, lessons: 12 };
const LINE_CHARS = 600;

/** For a coder, the dead ends that bind it come apart from the rest. */
export function digest(state: RunState, reader?: { coderId: string; from: string }): Section[] {
  const { tell } = kinds[state.kind];
  const { active, notes } = state.knowledge;
  const [binding = [], elsewhere = []] = [true, false].map((binds) =>
    [...active.values()].filter(({ scope }) => (reader ? scope.has(reader.from) : true) === binds),
  );
  const lessons = (state.legacies ?? []).flatMap((legacy) => legacy.lessons);
  const same = (text: string): string => text;
  return [
    ["From earlier runs: hints, which block nothing", list(lessons, SHOWN.lessons, same)],
    [
      "Recent verdicts, oldest first",
      state.settled
        .slice(-SHOWN.verdicts)
        .map((node) => tell(state, node))
        .join("\n"),
    ],
    [
      reader
        ? "Dead ends from your starting point: blocked, unless you challenge one"
        : "Dead ends",
      list(binding, SHOWN.deadEnds, (deadEnd) => describeDeadEnd(state, deadEnd)),
    ],
    [
      "Dead ends from other starting points: not blocked for you",
      list(elsewhere, SHOWN.elsewhere, (deadEnd) => describeDeadEnd(state, deadEnd)),
    ],
    ["Notes", list(notes, SHOWN.notes, ({ author, text }) => `${author}: ${text}`)],
    ["Being tried now", list(hypotheses(state, reader?.coderId), SHOWN.attempts, same)],
    ["Next focus", kinds[state.kind].search && focus(state)],
  ];
}

/** What the director and the watchdog have made of the run, where either has anything to say. */
export function oversightFacts(state: RunState): [name: string, value: string][] {
  const { rounds, watch, knowledge, settings } = state;
  const stopped = settings.coders
    .map(({ id }) => id)
    .filter((id) => coderState(state, id).stop?.cause === "stalled");
  const facts: [string, string | false | undefined][] = [
    [
      "director",
      kinds[state.kind].search && rounds.last && `round ${rounds.count} was ${rounds.last.reading}`,
    ],
    [
      "dead ends",
      knowledge.deadEnds.size > 0 &&
        `${knowledge.active.size} standing, ${knowledge.deadEnds.size - knowledge.active.size} overturned`,
    ],
    [
      "watchdog",
      watch.kills > 0 &&
        plural(watch.kills, "kill") + (stopped.length > 0 ? `; retired ${listed(stopped)}` : ""),
    ],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

function hypotheses(state: RunState, reader: string | undefined): string[] {
  return [...state.attempts.values()].flatMap((attempt) => {
    const work = attemptIteration(attempt);
    if (!work || work.coderId === reader) return [];
    const from = must(state.nodes, work.from).number;
    return [`${work.coderId}, from #${from}: ${attempt.approach ?? work.strategy}`];
  });
}

function focus({ rounds, steering }: RunState): string | undefined {
  if (steering.director) return steering.director;
  if (rounds.last?.reading !== "improving") return undefined;
  return `The last round of ${plural(rounds.count, "round")} brought a confirmed gain. Follow up on what won.`;
}

/** The newest few, each on a line of its own, fenced as data. */
function list<T>(items: readonly T[], most: number, show: (item: T) => string): string | undefined {
  if (items.length === 0) return undefined;
  const lines = items.slice(-most).map((item) => oneLine(show(item), LINE_CHARS));
  const more = items.length > most ? `\nThere are ${items.length - most} more.` : "";
  return fenced(lines.join("\n")) + more;
}
