/** A problem's environment variables, which the gate's launches and coders' shells both get. */

export type Environment = Readonly<Record<string, string>>;

/** The tamper guard enters through these, so a problem adds to them and never replaces them. */
const SEPARATORS: Environment = { PYTHONPATH: ":", NODE_OPTIONS: " " };

/**
 * A shell inside the sandbox sets them, since only there are the image's PATH and the workspace's
 * place known. In a value, `$NAME` and `${NAME}` stand for the sandbox's variables, and `$$` for a
 * dollar sign. All else is text.
 */
export function withEnvironment(env: Environment | undefined, argv: readonly string[]): string[] {
  const exports = Object.entries(env ?? {}).map(([name, value]) => {
    const separator = Object.hasOwn(SEPARATORS, name) && SEPARATORS[name];
    const before = separator ? `\${${name}:+$${name}${separator}}` : "";
    return `export ${name}="${before}${forDoubleQuotes(value)}"`;
  });
  if (exports.length === 0) return [...argv];
  return ["/bin/sh", "-c", `${exports.join("\n")}\nexec "$@"`, "sh", ...argv];
}

function forDoubleQuotes(value: string): string {
  return value.replace(/\$\$|\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\}|[$"`\\]/g, (token) => {
    if (token === "$$") return "\\$";
    return token.length === 1 ? `\\${token}` : token;
  });
}

/** A path or other text, as a value in which nothing is expanded. */
export function literalValue(text: string): string {
  return text.replaceAll("$", () => "$$");
}
