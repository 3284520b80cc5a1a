/** A result that is only ever handed back, such as an index that is built to be searched, is the project's own business. */
import { type Call, functionKey, inputsOf, type Recorded } from "./values.ts";

/** Not every call is recorded, so not every use of a result is seen. */
const HANDED_BACK = 0.75;

export function markHandles(recorded: Recorded[]): Recorded[] {
  const identity = ({ file, name, args, keywords }: Call): string =>
    JSON.stringify([file, name, args, keywords]);
  const handed = new Set(
    recorded.flatMap(({ call }) =>
      inputsOf({ ...call, self: undefined }).flatMap(({ calls: [made] = [] }) =>
        made?.form === "call" && made.name !== call.name ? [identity(made)] : [],
      ),
    ),
  );
  if (handed.size === 0) return recorded;
  return [...Map.groupBy(recorded, ({ call }) => functionKey(call)).values()].flatMap((own) => {
    const count = own.filter(({ call }) => handed.has(identity(call))).length;
    return count < HANDED_BACK * own.length
      ? own
      : own.map((each) => ({ ...each, call: { ...each.call, makesHandle: true } }));
  });
}
