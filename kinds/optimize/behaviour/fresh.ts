/** Inputs that are like the benchmark's in size and shape, and that no cache can have met. */
import { type Draw, shuffled } from "./draws.ts";
import { byContent, withNumber, withText } from "./neighbours.ts";
import { reletter, shuffleRecords } from "./texts.ts";
import { type Call, inputsOf, isWhole, mapInputs, mapParts, sizeOf, type Value } from "./values.ts";

/** From the boldest down. Which of them keep an input valid is seen by running the baseline. */
export const WAYS = ["digits and letters", "digits", "order"] as const;
type Way = (typeof WAYS)[number];

/** An input this much smaller than the largest is taken for a setting, such as a pattern or a format. */
const SETTING = 4;

/** An object, such as an index, is kept where there is something else to vary, since the two must go on matching. */
export function freshCall(call: Call, way: Way, draw: Draw): Call {
  const plain = inputsOf(call).filter((input) => !input.calls && sizeOf(input) > 1);
  const varied = plain.length > 0 ? plain : inputsOf(call);
  const largest = Math.max(...varied.map(sizeOf));
  return mapInputs(call, (input) =>
    varied.includes(input) && sizeOf(input) * SETTING >= largest
      ? freshValue(input, way, draw)
      : input,
  );
}

function freshValue(value: Value, way: Way, draw: Draw): Value {
  const { text, number, items, calls } = value;
  if (calls) return { ...value, calls: calls.map((call) => freshCall(call, way, draw)) };
  if (text !== undefined)
    return withText(
      value,
      way === "order" ? shuffleRecords(text, draw) : reletter(text, draw, way),
    );
  if (number !== undefined) return nudged(value, draw);
  if (!items) return mapParts(value, (part) => freshValue(part, way, draw));
  if (way === "order") return { ...value, items: shuffled(items, draw) };
  // Equal items stay equal, and sorted ones stay sorted, since the work may depend on both.
  const replacements = new Map<string, Value>();
  const fresh = items.map((item) => {
    const key = item.text ?? item.number;
    if (key === undefined) return freshValue(item, way, draw);
    const replaced = replacements.get(item.type + key) ?? freshValue(item, way, draw);
    replacements.set(item.type + key, replaced);
    return replaced;
  });
  const isSorted = items.every((item, index) => byContent(items[index - 1] ?? item, item) <= 0);
  return { ...value, items: isSorted && items.length > 4 ? fresh.toSorted(byContent) : fresh };
}

/** A little nearer to zero, so that an index stays in range and the work stays about the same. */
function nudged(value: Value, draw: Draw): Value {
  const own = Number(value.number);
  if (!Number.isFinite(own) || (isWhole(value) && Math.abs(own) < 3)) return value;
  return withNumber(value, own * (1 - 0.1 * draw()));
}
