/** Whether the candidate's answer to a call is as good as the baseline's. */
import { type Answer, type Call, inputsOf, isWhole, type Value } from "./values.ts";

/** Of the larger of the two numbers. */
const ROUNDING = { double: 1e-9, single: 1e-4 };
/** A sum that cancels keeps the rounding of its largest term, which may be this much smaller again. */
const CANCELLING = 1e-3;

/** The baseline is a specification only where it answered, and meant to. */
export function isBinding({ lacking, isRandom, error }: Answer): boolean {
  return !lacking && !isRandom && !error?.isAccident;
}

/** An error's message may change, and its class may become a subclass. */
export function agrees(call: Call, expected: Answer, given: Answer): boolean {
  if (given.lacking) return given.lacking === "budget" || given.lacking === "unusable";
  if (withoutPlaces(given.printed) !== withoutPlaces(expected.printed)) return false;
  if (expected.error) return given.error?.types.includes(expected.error.types[0] ?? "") ?? false;
  const scale = Math.max(0, ...inputsOf(call).map(largestTerm));
  const tolerance = { scale, rounding: ROUNDING.double, isStateful: call.form === "new" };
  if (given.error || !isSame(expected.changed, given.changed, tolerance)) return false;
  if (call.makesHandle) return true;
  return (
    (!given.shares || given.shares === expected.shares) &&
    isSame(expected.result, given.result, tolerance)
  );
}

/** A logged traceback names lines, which any edit moves. */
function withoutPlaces(printed = ""): string {
  return printed
    .replace(/^ +(File ".*(\n {4}.*)*|at .*)$/gm, "")
    .replace(/(\.\w+):\d+/g, "$1")
    .replace(/\n+/g, "\n");
}

interface Tolerance {
  scale: number;
  rounding: number;
  /** It is an object straight from its constructor, whose attributes may be its workings. */
  isStateful: boolean;
}

function isSame(one: Value | undefined, other: Value | undefined, outer: Tolerance): boolean {
  if (!one || !other) return one === other;
  // A sum of nothing is a whole zero in Python, whatever it would have added.
  const isZero = Number(one.number) === 0 && Number(other.number) === 0;
  if (one.type !== other.type)
    return isZero && [one, other].every(({ type }) => /^(int|float)$/.test(type));
  const tolerance = {
    ...outer,
    rounding: /float(16|32)/i.test(one.type) ? ROUNDING.single : outer.rounding,
    scale: one.items ? Math.max(outer.scale, largestTerm(one)) : outer.scale,
  };
  if (one.number !== undefined) return isSameNumber(one, other, tolerance);
  if (one.fields) return hasSameFields(one, other, tolerance);
  const [parts, otherParts] = [partsOf(one), partsOf(other)];
  return (
    one.text === other.text &&
    one.flag === other.flag &&
    one.shown === other.shown &&
    parts.length === otherParts.length &&
    parts.every((part, index) => isSame(part, otherParts[index], tolerance))
  );
}

function partsOf({ items, entries }: Value): Value[] {
  return items ?? entries?.flat() ?? [];
}

function isSameNumber(one: Value, other: Value, { scale, rounding }: Tolerance): boolean {
  if (one.number === other.number) return true;
  const [a, b] = [Number(one.number), Number(other.number)];
  // JavaScript has one type of number, and past 2^53 its whole numbers are rounded too.
  const isRounded = one.type === "number" && !Number.isSafeInteger(a);
  if ((isWhole(one) && isWhole(other) && !isRounded) || !Number.isFinite(a - b)) return false;
  return Math.abs(a - b) <= rounding * Math.max(Math.abs(a), Math.abs(b), CANCELLING * scale);
}

/** An object may have more attributes than it had, and may hold the same things in another kind of container. */
function hasSameFields(one: Value, other: Value, tolerance: Tolerance): boolean {
  const given = new Map(other.fields);
  const isContainer = (value: Value): boolean =>
    (value.items ?? value.entries ?? value.fields) !== undefined;
  return (one.fields ?? []).every(([name, field]) => {
    const counterpart = given.get(name);
    if (!counterpart) return tolerance.isStateful;
    const isReplaced = isContainer(field) && counterpart.type !== field.type;
    if (isReplaced && (tolerance.isStateful || isContainer(counterpart))) return true;
    return isSame(field, counterpart, tolerance);
  });
}

/** The largest magnitude among the numbers in a container. A number by itself is no term of a sum. */
function largestTerm(value: Value): number {
  return partsOf(value).reduce((largest, part) => {
    const size = part.number === undefined ? largestTerm(part) : Math.abs(Number(part.number));
    return Number.isFinite(size) ? Math.max(largest, size) : largest;
  }, 0);
}
