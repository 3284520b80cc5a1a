import { matchSorter } from "match-sorter";

/** The items that hold the query's letters in order, best first. Equals keep their order. */
export function fuzzy<T>(query: string, items: readonly T[], nameOf: (item: T) => string): T[] {
  return matchSorter(items, query.replace(/\s/g, ""), {
    keys: [nameOf],
    baseSort: (a, b) => a.index - b.index,
  });
}
