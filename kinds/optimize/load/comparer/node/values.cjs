/** JavaScript's values to and from the form in behaviour/values.ts. A test runner's objects are of another realm, so none is told by instanceof. */
const { types } = require("node:util");
const { runInThisContext } = require("node:vm");

const MOST = { parts: 100_000, items: 20_000, chars: 2_000_000, yields: 1_000, depth: 60 };

/** The value cannot be made again in another process. */
class Unusable extends Error {}

function scalar(value) {
  const type = typeof value;
  if (value === null || value === undefined) return { type: String(value) };
  if (type === "boolean") return { type, flag: value };
  if (type === "string") return { type, text: value.slice(0, MOST.chars) };
  if (type === "number" || type === "bigint") return { type, number: String(value) };
  if (types.isDate(value)) return { type: "Date", number: String(value.getTime()) };
  if (types.isRegExp(value))
    return { type: "RegExp", shown: String(value), packed: `${value.flags}/${value.source}` };
  if (!types.isUint8Array(value)) return undefined;
  const text = Buffer.from(value.subarray(0, MOST.chars)).toString("latin1");
  return { type: Buffer.isBuffer(value) ? "Buffer" : "Uint8Array", text };
}

function isPlain(value) {
  const parent = Object.getPrototypeOf(value);
  return parent === null || Object.getPrototypeOf(parent) === null;
}

function container(value, each) {
  if (Array.isArray(value) || types.isSet(value) || types.isTypedArray(value)) {
    const type = Array.isArray(value) ? "Array" : value[Symbol.toStringTag];
    return { type, items: Array.from(value).slice(0, MOST.items).map(each) };
  }
  const isMap = types.isMap(value);
  if (typeof value !== "object" || !(isMap || isPlain(value))) return undefined;
  const pairs = (isMap ? [...value] : Object.entries(value)).slice(0, MOST.items);
  const type = isMap ? "Map" : "toString" in value ? "Object" : "Object with no prototype";
  return { type, entries: pairs.map((pair) => pair.map(each)) };
}

/** Writes an input. `recipes` says how the project's objects were made, and `count.parts` grows with its size. */
function encode(value, recipes, count, depth = 0) {
  count.parts += 1 + (typeof value === "string" ? value.length / 40 : 0);
  if (count.parts > MOST.parts || depth > MOST.depth) throw new Unusable();
  const recipe = Object(value) === value && recipes.get(value);
  if (recipe) {
    count.parts += recipe.parts;
    count.hasUsedRecipe = true;
    return { type: recipe.type, calls: [...recipe.calls] };
  }
  // A callback that uses its surroundings fails by accident when it is made again, and so makes no demand.
  const source = typeof value === "function" && Function.prototype.toString.call(value);
  if (source && !source.includes("[native code]"))
    return { type: "function", shown: source, packed: source };
  const encoded =
    scalar(value) ?? container(value, (part) => encode(part, recipes, count, depth + 1));
  if (!encoded) throw new Unusable();
  return encoded;
}

/** `make` turns an object's calls into the object. */
function decode({ type, text, number, flag, items, entries, calls, packed }, make) {
  if (calls) return make(calls);
  if (type === "function") return runInThisContext(`(${packed})`);
  if (packed !== undefined) return new RegExp(packed.replace(/^\w*\//, ""), packed.split("/")[0]);
  if (text !== undefined)
    return type === "string" ? text : globalThis[type].from(Buffer.from(text, "latin1"));
  if (number !== undefined)
    return type === "bigint"
      ? BigInt(number)
      : type === "Date"
        ? new Date(Number(number))
        : Number(number);
  if (items) {
    const parts = items.map((item) => decode(item, make));
    return type === "Array" ? parts : new globalThis[type](parts);
  }
  if (!entries) return type === "null" ? null : flag;
  const pairs = entries.map((pair) => pair.map((part) => decode(part, make)));
  if (type === "Map") return new Map(pairs);
  return type === "Object"
    ? Object.fromEntries(pairs)
    : Object.setPrototypeOf(Object.fromEntries(pairs), null);
}

/** Writes a result, as far as a caller can see it. */
function describe(value, count = { parts: 0 }, depth = 0) {
  if (++count.parts > MOST.parts || depth > MOST.depth) return { type: "more" };
  const each = (part) => describe(part, count, depth + 1);
  if (typeof value === "function" || typeof value === "symbol") return { type: typeof value };
  // Two patterns may be spelt differently and match the same.
  if (types.isRegExp(value)) return { type: "RegExp", shown: value.flags };
  const known = scalar(value);
  if (known) return known;
  if (typeof value.next === "function" && value[Symbol.iterator]) {
    const items = [];
    for (const item of value) if (items.push(each(item)) >= MOST.yields) break;
    return { type: "iterator", items };
  }
  const length = value.length ?? value.size;
  const held = container(value, each);
  if (held) return held.items ? { ...held, shown: String(length) } : held;
  // Objects that point at each other would otherwise fill all the room.
  const getters = Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(value)));
  const all = [...Object.keys(value), ...getters.flatMap(([name, { get }]) => (get ? [name] : []))];
  const names = depth < 24 ? all.filter((name) => !name.startsWith("_")) : [];
  const fields = names.sort().flatMap((name) => {
    try {
      return [[name, describe(value[name], count, depth + 8)]];
    } catch {
      return [];
    }
  });
  if (typeof value.toString === "function" && value.toString !== Object.prototype.toString)
    fields.push(["toString()", each(String(value))]);
  return { type: value.constructor?.name ?? "object", fields };
}

module.exports = { Unusable, encode, decode, describe, isPlain };
