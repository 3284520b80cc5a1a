/** A convention is what most notes do. */

/** Of values that are equally common, the latest wins. */
export function commonest<T>(values: readonly T[]): T | undefined {
  const groups = [...Map.groupBy(values.toReversed(), (value) => value)];
  return groups.toSorted(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** The values that more than half of the lists hold. */
export function inMost<T>(lists: readonly (readonly T[])[]): Set<T> {
  const groups = Map.groupBy(
    lists.flatMap((list) => [...new Set(list)]),
    (value) => value,
  );
  return new Set(
    [...groups].flatMap(([value, all]) => (all.length * 2 > lists.length ? [value] : [])),
  );
}

export function isMost<T>(items: readonly T[], test: (item: T) => unknown): boolean {
  return items.filter(test).length * 2 > items.length;
}

/** Of items that score alike, the latest wins. */
export function highest<T>(items: readonly T[], score: (item: T) => number): T | undefined {
  return items
    .map((item) => ({ item, points: score(item) }))
    .toSorted((a, b) => a.points - b.points)
    .at(-1)?.item;
}
