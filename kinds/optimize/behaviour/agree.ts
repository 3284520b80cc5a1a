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
  if (given.lacking) return given.lacking !== "timeout" && given.lacking !== "crash";
  if ((given.printed ?? "") !== (expected.printed ?? "")) return false;
  if (expected.error) return given.error?.types.includes(expected.error.types[0] ?? "") ?? false;
  if (given.shares && given.shares !== expected.shares) return false;
  const scale = Math.max(0, ...inputsOf(call).map(largestTerm));
  return (
    isSame(expected.result, given.result, { scale, rounding: ROUNDING.double }) &&
    isSame(expected.changed, given.changed, { scale, rounding: ROUNDING.double })
  );
}

interface Tolerance {
  scale: number;
  rounding: number;
}

function isSame(one: Value | undefined, other: Value | undefined, outer: Tolerance): boolean {
  if (!one || !other) return one === other;
  if (one.type !== other.type) return false;
  const tolerance = {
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

/** An object may keep its workings in other attributes, or in other kinds of container. */
function hasSameFields(one: Value, other: Value, tolerance: Tolerance): boolean {
  const given = new Map(other.fields);
  return (one.fields ?? []).every(([name, field]) => {
    const counterpart = given.get(name);
    const isContainer = (field.items ?? field.entries ?? field.fields) !== undefined;
    const isReplaced = !counterpart || (isContainer && counterpart.type !== field.type);
    return isReplaced || isSame(field, counterpart, tolerance);
  });
}

/** The largest magnitude among the numbers in a container. A number by itself is no term of a sum. */
function largestTerm(value: Value): number {
  return partsOf(value).reduce((largest, part) => {
    const size = part.number === undefined ? largestTerm(part) : Math.abs(Number(part.number));
    return Number.isFinite(size) ? Math.max(largest, size) : largest;
  }, 0);
}
