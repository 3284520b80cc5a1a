/** Placeholders in a command's words, in Python's format syntax: doubled braces are literal. */

const TOKEN = /\{\{|\}\}|\{([^{}]*)\}/g;

export function placeholdersIn(word: string): string[] {
  return [...word.matchAll(TOKEN)].flatMap(([, name]) => name ?? []);
}

/** A value never splits a word. A list that fills a whole word becomes one word for each item. */
export function fill(
  words: readonly string[],
  values: Readonly<Record<string, string | readonly string[]>>,
): string[] {
  const lookUp = (name: string): readonly string[] => {
    const value = values[name];
    if (value === undefined) throw new Error(`no value for {${name}}`);
    return typeof value === "string" ? [value] : value;
  };
  return words.flatMap((word) => {
    const whole = /^\{(\w+)\}$/.exec(word)?.[1];
    if (whole) return lookUp(whole);
    return word.replace(TOKEN, (token, name?: string) =>
      name === undefined ? token.charAt(0) : lookUp(name).join(" "),
    );
  });
}
