/**
 * An agent's TeX is never passed on. It is parsed by a small grammar, each sentence of which
 * compiles, and written out afresh.
 */
import { commandFor, commands, DELIMITERS, OPERATORS, SYMBOLS } from "./symbols.ts";

/** These keep a formula narrower than TeX's largest dimension, and within its stacks. */
const MOST = { sourceChars: 1000, writtenChars: 3000, depth: 12, rememberedChars: 1_000_000 };
/** TeX sets the argument of a root, an accent or a bold symbol several times over. */
const COSTLY_DEPTH = 4;

const ACCENTS = commands("hat bar tilde vec dot ddot check breve widehat widetilde");
const UNARY = commands(`
  mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak overline underline pmod boxed
`);
const BINARY = commands("frac dfrac tfrac binom dbinom tbinom");
const TEXTS = commands("text textrm textit textbf mbox operatorname");
const SIZE = /^\\[bB]igg?[lr]?$/;
const TOKEN = /\\[a-zA-Z]+|\\?./gu;
const PLAIN = /^[a-zA-Z0-9+\-=<>,;:!?]$/;
const isScript = (token: string): boolean => token === "_" || token === "^" || token === "'";
/** Markdown gives `|` and `*` meanings of its own. */
const SPELLINGS = new Map([
  ...commandFor,
  ...Object.entries({ "|": "\\vert", "\\|": "\\Vert", "*": "\\ast", "~": "\\ ", "−": "-" }),
  ...Object.entries({ "\\lt": "<", "\\gt": ">", "\\bm": "\\boldsymbol" }),
  ...Object.entries({ "\\dotsb": "\\cdots", "\\dotsc": "\\ldots" }),
]);
const ENVIRONMENTS = new Map<string, [name: string, columns: number]>([
  ...["aligned", "align", "align*", "split"].map((name) => entry(name, "aligned", 10)),
  ...["gathered", "gather", "gather*"].map((name) => entry(name, "gathered", 1)),
  ...["matrix", "pmatrix", "bmatrix", "vmatrix"].map((name) => entry(name, name, 10)),
  entry("cases", "cases", 2),
]);

function entry(name: string, as: string, columns: number): [string, [string, number]] {
  return [name, [as, columns]];
}

/** Each formula is in several documents, and they are rendered again and again. */
const remembered = new Map<string, string | undefined>();
let rememberedChars = 0;

/** One line that is safe in LaTeX and between dollars in Markdown, or undefined if there is none. */
export function safeMaths(source: string): string | undefined {
  if (source.length > MOST.sourceChars) return undefined;
  if (remembered.has(source)) return remembered.get(source);
  if (rememberedChars > MOST.rememberedChars) {
    remembered.clear();
    rememberedChars = 0;
  }
  const tex = rewritten(source);
  remembered.set(source, tex);
  rememberedChars += source.length;
  return tex;
}

function rewritten(source: string): string | undefined {
  const formula = new Formula(source);
  const tex = formula.list(0, [""]);
  if (formula.isRefused || !tex || tex.length > MOST.writtenChars) return undefined;
  // A reader that knows no maths must find no tag, link or address here.
  const inert = tex.replace(/<|\](?=[([])|:(?=\/)|www(?=\.)/gi, "$& ");
  return inert.endsWith(" ") ? `${inert}{}` : inert;
}

class Formula {
  isRefused = false;
  readonly #tokens: string[];
  #at = 0;
  #accentCount = 0;

  constructor(source: string) {
    const tokens = source.replace(/\s+/g, " ").match(TOKEN) ?? [];
    this.#tokens = tokens.map((token) => SPELLINGS.get(token) ?? token);
  }

  /** Up to one of `ends`, which is left unread. The end of the source is "". */
  list(depth: number, ends: string[]): string {
    let tex = "";
    let endsInName = false;
    while (!this.isRefused && !ends.includes(this.#peek())) {
      const item = (isScript(this.#peek()) ? "{}" : this.#atom(depth)) + this.#scripts(depth);
      tex += endsInName && /^[a-zA-Z]/.test(item) ? ` ${item}` : item;
      endsInName = item.length > 1 && /[a-zA-Z]$/.test(item);
    }
    return tex;
  }

  #atom(depth: number): string {
    const token = this.#take();
    if (depth > MOST.depth) return this.#refuse();
    if (OPERATORS.has(token) && /^\\(no)?limits$/.test(this.#peek())) return token + this.#take();
    if (SYMBOLS.has(token) || PLAIN.test(token)) return token;
    // `\dots` itself looks ahead, and chokes on some of what it finds.
    if (token === "\\dots") return /^[+\-=<>]$/.test(this.#peek()) ? "\\cdots" : "\\ldots";
    if (token === "{") return this.#group(depth + 1, "}");
    if (UNARY.has(token)) return token + this.#argument(depth);
    if (BINARY.has(token)) return token + this.#argument(depth) + this.#argument(depth);
    if (ACCENTS.has(token) || token === "\\boldsymbol") return this.#accent(token, depth);
    if (TEXTS.has(token)) return `${token}{${this.#braced(/^[a-zA-Z0-9 ,.;:()/+=?!-]*$/)}}`;
    if (SIZE.test(token)) return token + this.#delimiter();
    if (token === "\\sqrt") return this.#root(depth);
    if (token === "\\begin") return this.#environment(depth + 1);
    if (token !== "\\left") return this.#refuse();
    const opened = `\\left${this.#delimiter()} ${this.list(depth + 1, ["\\right"])}`;
    return opened + this.#take() + this.#delimiter();
  }

  /** In the one order in which TeX takes a subscript, primes and a superscript together. */
  #scripts(depth: number): string {
    let [below, primes, above] = ["", "", ""];
    while (!this.isRefused && isScript(this.#peek())) {
      const token = this.#take();
      if (token === "_" ? below : above) this.#refuse();
      else if (token === "_") below = `_${this.#argument(depth)}`;
      else if (token === "^") above = `^${this.#argument(depth)}`;
      else primes += token;
    }
    return below + primes + above;
  }

  #argument(depth: number): string {
    if (this.#peek() !== "{") return `{${this.#atom(depth + 1)}}`;
    this.#take();
    return this.#group(depth + 1, "}");
  }

  #group(depth: number, end: string): string {
    if (depth > MOST.depth) return this.#refuse();
    const accentCount = this.#accentCount;
    const tex = this.list(depth, [end]);
    this.#take();
    // TeX drops the braces around a lone accent, so `{\hat x^2}^3` has a double superscript.
    return this.#accentCount > accentCount && /[_^']/.test(tex) ? `{${tex}{}}` : `{${tex}}`;
  }

  #accent(command: string, depth: number): string {
    this.#accentCount += 1;
    return command + this.#argument(depth + COSTLY_DEPTH);
  }

  #root(depth: number): string {
    if (this.#peek() !== "[") return `\\sqrt${this.#argument(depth)}`;
    this.#take();
    const index = this.#group(depth + COSTLY_DEPTH, "]");
    return `\\sqrt[${index}]${this.#argument(depth + COSTLY_DEPTH)}`;
  }

  #environment(depth: number): string {
    const written = this.#braced(/^[a-z*]+$/);
    const [name, columns] = ENVIRONMENTS.get(written) ?? [this.#refuse(), 0];
    let tex = `\\begin{${name}}`;
    let column = 1;
    while (!this.isRefused) {
      const cell = this.list(depth, ["&", "\\\\", "\\end"]);
      // A bracket would be read as an option of what comes before it.
      tex += cell.startsWith("[") ? ` {}${cell} ` : ` ${cell} `;
      const token = this.#take();
      if (token === "\\end") break;
      column = token === "&" ? column + 1 : 1;
      tex += column > columns ? this.#refuse() : token;
    }
    return this.#braced(/^[a-z*]+$/) === written ? `${tex}\\end{${name}}` : this.#refuse();
  }

  #delimiter(): string {
    const token = this.#take();
    return DELIMITERS.has(token) ? token : this.#refuse();
  }

  #braced(allowed: RegExp): string {
    const end = this.#take() === "{" ? this.#tokens.indexOf("}", this.#at) : -1;
    const text = this.#tokens.slice(this.#at, end).join("").replaceAll("\\ast", "*");
    if (end < 0 || !allowed.test(text)) return this.#refuse();
    this.#at = end + 1;
    return text;
  }

  #peek(): string {
    if (this.#tokens[this.#at] === " ") this.#at += 1;
    return this.#tokens[this.#at] ?? "";
  }

  #take(): string {
    const token = this.#peek();
    this.#at += 1;
    return token;
  }

  #refuse(): string {
    this.isRefused = true;
    return "";
  }
}
