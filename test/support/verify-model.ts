/**
 * A mock model for Bernoulli's table, in every role. It knows power sums and nothing of the run:
 * each move comes from the prompt and the tool results in the request. A role is a generator that
 * yields tool calls and is sent their results, and it is replayed from the start for each request.
 */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse, stringify } from "yaml";
import { root } from "./project.ts";
import { call, PRICE, startVendor } from "./vendor.ts";

export const BERNOULLI = join(root, "examples/papers/bernoulli");

const ROW = /^S\(n\^(\d+)\) = (.*)$/;
const TOTAL = /^1\^(\d+) \+ .* \+ (\d+)\^\d+ = (\d+)/;

const shell = (command) => call("run_command", { command });
const write = (path, content) => call("write_file", { path, content });
const program = (name) =>
  write(`checks/${name}`, readFileSync(join(BERNOULLI, "checks", name), "utf8"));
const fencesIn = (text) => [...text.matchAll(/^(`{3,})\n(.*?)\n\1$/gms)].map((match) => match[2]);
const sectionsIn = (prompt, title) =>
  prompt
    .split(/^# /m)
    .slice(1)
    .filter((section) => section.startsWith(title));

/** "1/2 n^2 - 1/6 n" is {2: "1/2", 1: "-1/6"}. */
function coefficientsOf(formula) {
  const terms = [...formula.matchAll(/(- )?([\d/]+) n(?:\^(\d+))?/g)];
  return Object.fromEntries(
    terms.map(([, minus, size, exponent = 1]) => [exponent, `${minus ? "-" : ""}${size}`]),
  );
}

function rowClaim(power, formula) {
  return {
    id: `row-${power}`,
    statement: `For every n, the sum of k^${power} from 1 to n is ${formula}.`,
    evidence: "exact_proof",
    check: {
      run: "{python} row.py {data}",
      data: { power: Number(power), coefficients: coefficientsOf(formula) },
      positive: { power: 0, coefficients: { 1: "1" } },
      negatives: [{ power: 2, coefficients: { 3: "1/3", 2: "1/3", 1: "1/3" } }],
    },
  };
}

function claimsIn(lines) {
  const rows = lines.flatMap((quote) => {
    const [, power, formula] = ROW.exec(quote) ?? [];
    return power ? { ...rowClaim(power, formula), quote } : [];
  });
  const totals = lines.flatMap((line) => {
    const [quote, power, n, total] = TOTAL.exec(line) ?? [];
    if (!quote) return [];
    const data = { power: Number(power), n: Number(n), total: BigInt(total) };
    const [positive, negative] = [100, 101].map((sum) => ({ power: 3, n: 4, total: sum }));
    return {
      ...{ id: "total", statement: `${quote}.`, quote, evidence: "exact_proof" },
      needs: rows.flatMap(({ id }) => (id === `row-${power}` ? id : [])),
      check: { run: "{python} total.py {data}", data, positive, negatives: [negative] },
    };
  });
  const rules = [...lines.join("\n").matchAll(/^S\(n\^c\) =.*?^(A = [^\n]*)/gms)].map(
    ([quote, letters]) => {
      const constants = letters.match(/-?\d+\/\d+/g);
      const upTo = 2 * constants.length + 1;
      return {
        ...{ id: "rule", quote, evidence: "exact_proof" },
        statement: `The rule gives the sum of c-th powers for each c up to ${upTo}.`,
        check: {
          run: "{python} rule.py {data}",
          data: { up_to: upTo, constants },
          positive: { up_to: 3, constants: ["1/6"] },
          negatives: [{ up_to: 3, constants: ["1/7"] }],
        },
      };
    },
  );
  return [...rows, ...rules, ...totals];
}

/** It slips twice: it passes over row 9, and drops a sign in row 4. It mends only what it is told of. */
function* decomposer(prompt) {
  const lines = [...prompt.matchAll(/^\d+\| (.*)$/gm)].map(([, line]) => line.trim());
  const slips = new Set(["S(n^9)", "row-4"]);
  yield ["row.py", "rule.py", "total.py"].map(program);
  for (;;) {
    const claims = claimsIn(lines.filter((line) => !slips.has(line.split(" ")[0])));
    for (const { id, check } of claims) if (slips.has(id)) check.data.coefficients[1] = "1/30";
    const list = stringify({ claims });
    const [, verdict] = yield [write("claims.yaml", list), call("submit_claims")];
    const named = [...slips].find((slip) => fencesIn(verdict).concat(verdict)[0].includes(slip));
    if (verdict.includes("is adopted") || !slips.delete(named)) return;
  }
}

/** Takes the witness's excess at n = 1 off the last coefficient. */
function* corrector(prompt) {
  const [, top, bottom] = /at n = 1 the formula gives (\d+)\/(\d+)/.exec(prompt);
  const { id, quote } = parse(fencesIn(sectionsIn(prompt, "The claim")[0])[0]);
  const [, power, formula] = ROW.exec(quote);
  const [, last] = /- ([\d/]+) n\S*$/.exec(formula);
  const sum = `from fractions import Fraction as F; print(F('${last}') + F(${top}, ${bottom}) - 1)`;
  const [printed] = yield [
    shell(`mkdir -p checks && cp earlier/checks/row.py checks/ && python3 -c "${sum}"`),
  ];
  const mended = formula.replace(/[\d/]+(?= n\S*$)/, fencesIn(printed)[0]);
  const claims = [{ ...rowClaim(power, mended), id: `${id}-corrected`, supersedes: id }];
  yield [write("claims.yaml", stringify({ claims })), call("submit_claims")];
}

function* worker(prompt) {
  for (const section of sectionsIn(prompt, "Claim ")) {
    const { id, evidence } = parse(fencesIn(section)[0]);
    const [, folder] = /check runs in (\S+),/.exec(section);
    const argv = JSON.parse(fencesIn(section).find((text) => text.startsWith('["')));
    const [printed] = yield [shell(`cd ${folder} && ${argv.join(" ")}`)];
    const { witness } = JSON.parse(/\{"result".*\}/.exec(printed)[0]);
    const derivation = witness
      ? `As printed it is false: ${witness}.\n`
      : "Both sides were compared in exact fractions, at more points than their degree in $n$.\n";
    const [, verdict] = yield [
      write(`evidence/${id}/derivation.md`, derivation),
      call("submit_evidence", { claim: id, evidence, method: "exact evaluation" }),
    ];
    if (!verdict.includes(`${id} is tested`)) return;
  }
}

function* writer(prompt) {
  const claims = fencesIn(sectionsIn(prompt, "The claims")[0])[0]
    .split("\n")
    .map((line) => JSON.parse(line));
  const wrong = claims
    .filter(({ label }) => label === "refuted")
    .map(
      ({ id, witness }) =>
        `The printer let Bernoulli down: [[${id}]] is refuted, since ${witness}.`,
    );
  const right = claims.flatMap(({ id, label }) => (label === "tested" ? `[[${id}]]` : []));
  const rest =
    right.length > 0 ? [`A test in exact arithmetic bears out ${right.join(", ")}.`] : [];
  yield [write("paper.md", [...wrong, ...rest].join("\n\n")), call("submit_paper")];
}

/** Compares each row's data with its quotation, and runs the check on the claim for itself. */
function* refuter(prompt) {
  const [submission] = ["A list of claims", "The submission"].flatMap((title) =>
    sectionsIn(prompt, title),
  );
  const shown = parse(fencesIn(submission)[0]);
  const command = shown.claims
    ? "grep -c = source/*"
    : `cd checks && ${shown.check.run.replace(/'?\{python\}'?/, "python3").replace(/'?\{data\}'?/, "data.json")}`;
  const [found] = yield [shell(command)];
  const objections = (shown.claims ?? [shown]).flatMap(({ id, quote = "", check }) => {
    const [, , formula] = ROW.exec(quote) ?? [];
    const isMiscopied =
      formula && stringify(coefficientsOf(formula)) !== stringify(check.data.coefficients);
    return isMiscopied ? `The data of ${id} is not the formula as printed.` : [];
  });
  if (!found.startsWith("Exit code 0")) objections.push(`It does not run: ${found}`);
  yield [call("submit_findings", { attempts: [{ tried: command, found }], objections })];
}

function* judge(prompt) {
  const objections = prompt.match(/(?<=^Objection: ).*/gm);
  const [ruling, reasons] = objections
    ? ["reject", objections.join(" ")]
    : ["admit", "No objection stands."];
  yield [call("submit_ruling", { ruling, reasons })];
}

const roles = {
  submit_claims: (prompt) => (prompt.includes("has been refuted") ? corrector : decomposer)(prompt),
  submit_evidence: worker,
  submit_paper: writer,
  submit_findings: refuter,
  submit_ruling: judge,
};

const textOf = (content) =>
  [content]
    .flat()
    .map((block) => block.text ?? block)
    .join("\n");

/** In whichever of the three APIs the request is. */
export function resultsIn({ messages, input }) {
  return (messages ?? input).flatMap(({ role, type, content, output }) => {
    if (role === "tool" || type === "function_call_output") return textOf(output ?? content);
    return [content ?? []]
      .flat()
      .flatMap((block) => (block.type === "tool_result" ? textOf(block.content) : []));
  });
}

export const toolsIn = ({ tools = [] }) => tools.map((tool) => (tool.function ?? tool).name);

/** Claude Code has a shell of its own, and Pawl's tools over MCP. */
function forClaudeCode({ name, input }) {
  if (name === "run_command") return call("Bash", { command: `(${input.command})` });
  return name === "write_file"
    ? call("Bash", {
        command: `mkdir -p ${dirname(input.path)}; cat >${input.path} <<'END'\n${input.content}END`,
      })
    : call(`mcp__pawl__${name}`, input);
}

function answer(request, _turn, prompt) {
  const tools = toolsIn(request);
  const [, role] = Object.entries(roles).find(([form]) =>
    tools.some((name) => name.endsWith(form)),
  );
  const results = resultsIn(request);
  const moves = role(prompt);
  let { value: calls } = moves.next();
  while (calls && results.length > 0) calls = moves.next(results.splice(0, calls.length)).value;
  return { calls: tools.includes("Bash") ? calls?.map(forClaudeCode) : calls };
}

/** Two vendors, and the mission's run file. The refuter has the second to itself. */
export async function startMission(host = undefined) {
  const [first, second] = await Promise.all([
    startVendor(answer, { api: "messages" }, host),
    startVendor(answer, { api: "responses" }, host),
  ]);
  const config = {
    kind: "verify",
    source: join(BERNOULLI, "source.md"),
    providers: { first: first.config.providers.mock, second: second.config.providers.mock },
    prices: { "first/coder": PRICE, "first/judge": PRICE, "second/refuter": PRICE },
    coders: [{ id: "m", model: "first/coder", count: 2 }],
    reviewers: { refuter: "second/refuter", judge: "first/judge" },
  };
  return { first, second, config };
}
