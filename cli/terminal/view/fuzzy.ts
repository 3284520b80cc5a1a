/** The items that hold the query's letters in order, best first. Equals keep their order. */
export function fuzzy<T>(query: string, items: readonly T[], nameOf: (item: T) => string): T[] {
  const wanted = query.toLowerCase().replace(/\s/g, "");
  return items
    .map((item) => ({ item, cost: matchCost(wanted, nameOf(item).toLowerCase()) }))
    .filter(({ cost }) => Number.isFinite(cost))
    .toSorted((a, b) => a.cost - b.cost)
    .map(({ item }) => item);
}

/** The name itself, then its start, then any part, then scattered letters by how far they spread. */
function matchCost(wanted: string, name: string): number {
  if (name === wanted) return 0;
  if (name.startsWith(wanted)) return 1;
  if (name.includes(wanted)) return 2;
  let least = Number.POSITIVE_INFINITY;
  for (let start = 0; start < name.length; start++) {
    if (name[start] !== wanted[0]) continue;
    let end = start;
    for (const letter of wanted) {
      end = name.indexOf(letter, end) + 1;
      if (end === 0) return least;
    }
    least = Math.min(least, 2 + end - start);
  }
  return least;
}
