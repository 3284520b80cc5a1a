/** A mock model for the example's question. It knows only its prompt and what its tools answer. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { root } from "./project.ts";
import { call, PRICE, startVendor, toolResults } from "./vendor.ts";

const example = JSON.parse(readFileSync(join(root, "examples/designs/branches.json"), "utf8"));
const programs = { Faulhaber: example["revise:d1"][0], Lagrange: example["design:d2"][0] };

/** The fenced blocks under the heading that starts with these words. */
function blocksUnder(prompt, heading) {
  const blocks = [];
  let current = "";
  for (const [, title, , block] of prompt.matchAll(/^# (.*)$|^(`{3,})\n([\s\S]*?)\n\2$/gm)) {
    current = title ?? current;
    if (block && current.startsWith(heading)) blocks.push(block);
  }
  return blocks;
}

const write = (path, content) => call("write_file", { path, content });

function withFalsifier(file) {
  const { "design.yaml": _, ...work } = programs[/^\w+/.exec(file.title)[0]];
  return [
    ...Object.entries(work).map(([path, content]) => write(path, content)),
    write("design.yaml", stringify({ ...file, falsifier_command: "python3 work/agree.py" })),
  ];
}

/** Each branch follows one of the leads in its packet, and fills in the input's own template. */
function draft(system, prompt, isCareful) {
  const [, branch] = /on the branch "(\w)"/.exec(prompt);
  const leads = blocksUnder(prompt, "2.").filter((note) => note.includes("* For"));
  const lead = leads["abc".indexOf(branch)];
  const [, source, title] = /^\[note (\S+).*#\+title: (.*?)$/ms.exec(lead);
  const evidence = (heading) => {
    const [, quote] = new RegExp(`\\* ${heading}\\n- (.*)`).exec(lead);
    return [
      {
        claim: `A point ${heading.toLowerCase()} it`,
        source,
        quote: isCareful ? quote : `Roughly: ${quote}`,
      },
    ];
  };
  const { falsifier_command: _, ...template } = parse(/```yaml\n([\s\S]*?)```/.exec(system)[1]);
  return {
    ...template,
    title,
    hypothesis: `${title} will do.`,
    evidence_for: evidence("For"),
    evidence_against: evidence("Against"),
    acceptance_criteria: [
      { criterion: "It agrees with direct summation", measure: "up to n = 60" },
    ],
    tests: [],
  };
}

/** It misquotes at first, and mends that when the validator says so. Only Lagrange's comes with a falsifier. */
function branch(system, prompt, results) {
  const last = results.at(-1) ?? "";
  if (last.startsWith("It passes the validator")) return [call("submit_design")];
  const [, earlier] = /Revise d\d+, which is in (\S+?\/)/.exec(prompt) ?? [];
  if (earlier && results.length === 0)
    return [call("run_command", { command: `cat ${earlier}design.yaml` })];
  if (earlier && results.length === 1) {
    if (!blocksUnder(prompt, "What the reviewers said")[0].includes("Nothing can be run"))
      return [];
    return [
      ...withFalsifier(parse(/^title:.*^needs_active: \[]/ms.exec(last)[0])),
      call("check_design"),
    ];
  }
  if (earlier || (results.length > 0 && !last.includes("would be pruned"))) return [];
  const file = draft(system, prompt, last.includes("is not there"));
  const writes = file.title.startsWith("Lagrange")
    ? withFalsifier(file)
    : [write("design.yaml", stringify(file))];
  return [...writes, call("check_design")];
}

function reviewer(role, prompt, { tools }) {
  const { title, evidence_for: support } = parse(blocksUnder(prompt, "The design")[0]);
  const hasRun = blocksUnder(prompt, "What its commands gave").join().includes('"exitCode":0');
  const isBarred =
    role === "architecture" &&
    title.startsWith("Floating-point") &&
    blocksUnder(prompt, "Decisions in force").join().includes("No floating-point value");
  const form = tools.find((tool) => tool.function.name === "submit_review").function.parameters;
  const scores = Object.fromEntries(form.properties.scores.required.map((name) => [name, 4]));
  const own = {
    testability: hasRun ? 4 : 2,
    feasibility: support[0].quote.includes("no fractions") ? 5 : 4,
  };
  return call("submit_review", {
    summary: `The ${role} view of it. ${hasRun ? "Its falsifier ran." : "Nothing can be run."}`,
    risks: [],
    vetoes: isBarred
      ? [{ code: "decision_conflict", quotation: title, reason: "Results are exact." }]
      : [],
    scores: { ...scores, ...own },
  });
}

export function roleIn({ messages }) {
  return /^You are the (\w+) reviewer/.exec(messages[0].content)?.[1];
}

export function exploreModel(request, turn, prompt) {
  const role = roleIn(request);
  if (role) return { calls: turn === 0 ? [reviewer(role, prompt, request)] : [] };
  return { calls: branch(request.messages[0].content, prompt, toolResults(request)) };
}

/** Two vendors, and a run file's keys for them. The adversarial reviewer is on the second. */
export async function startModels(answer = exploreModel, host = undefined) {
  // A prompt that the model cannot follow must fail the run, and not hang it.
  const safely = (...given) =>
    Promise.try(answer, ...given).catch(({ stack }) => ({ status: 401, message: stack }));
  const [first, second] = [
    await startVendor(safely, {}, host),
    await startVendor(safely, {}, host),
  ];
  const on = (model) => ({ model, max_output_tokens: 1_000 });
  const config = {
    providers: { mock: first.config.providers.mock, other: second.config.providers.mock },
    prices: { "mock/coder": PRICE, "other/critic": PRICE },
    coders: [{ id: "m", ...on("mock/coder"), count: 3 }],
    reviewers: { all: on("mock/coder"), adversarial: on("other/critic") },
    // A busy machine can starve a worker for longer than the default lease.
    policies: { lease_seconds: 120 },
  };
  return { first, second, config };
}
