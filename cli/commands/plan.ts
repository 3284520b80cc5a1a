/** `plan`: what a run file would do, and the most that it could cost. Nothing is started or written. */
import { loadRunFile } from "../../shared/config/run-file.ts";
import { messageOf } from "../../shared/errors.ts";
import { formatUsd, toUsd } from "../../shared/money.ts";
import { type Coder, meteredModelOf, type Settings } from "../../shared/run/settings.ts";
import { chooseSandbox } from "../../shared/sandbox/choose.ts";
import { plural } from "../../shared/text.ts";
import { type Result, say, table } from "../output.ts";
import { missingKeys, sandboxNeeds } from "../preflight.ts";

export async function plan(file: string): Promise<Result> {
  const { kind, problem, settings, places, notices } = loadRunFile(file);
  const { coders, policies, budgets } = settings;
  const notes = [...notices, ...missingKeys(settings, places)];
  const sandbox = await chooseSandbox("auto", sandboxNeeds(problem, settings)).catch(
    (error: unknown) => {
      notes.push(messageOf(error));
      return undefined;
    },
  );
  for (const note of notes) say(`note: ${note}`);

  const most = mostNanoUsd(settings);
  const iterations = coders.length * policies.maxIterations;
  const seats = [...Map.groupBy(coders, describe)].map(
    ([agent, group]) => `${group.map(({ id }) => id).join(", ")}: ${agent}`,
  );
  return {
    json: {
      kind,
      problem: problem.name,
      sandbox: sandbox?.name ?? null,
      coders: coders.map((coder) => ({
        id: coder.id,
        adapter: adapterOf(coder),
        model: modelNameOf(coder),
      })),
      iterations,
      max_cost_usd: toUsd(most),
      wall_seconds: budgets.wallMs ? budgets.wallMs / 1000 : null,
      notes,
    },
    lines: table([
      ["problem", `${problem.name}: ${problem.score.direction} ${problem.score.metric}`],
      ["sandbox", sandbox?.name ?? "none can be used"],
      ["coders", seats.join("\n")],
      [
        "work",
        `at most ${plural(iterations, "iteration")}${budgets.wallMs ? `, in ${budgets.wallMs / 1000} s` : ""}`,
      ],
      ["cost", `at most ${formatUsd(most)}`],
    ]),
  };
}

function adapterOf({ agent }: Coder): string {
  return agent.adapter === "cli" ? agent.cli : agent.adapter;
}

function modelNameOf(coder: Coder): string | null {
  const model = meteredModelOf(coder);
  return model ? `${model.vendor}/${model.model}` : null;
}

function describe(coder: Coder): string {
  const [price] = meteredModelOf(coder)?.tariff ?? [];
  const rates = meteredModelOf(coder)?.isSubscription
    ? "unmetered"
    : `at $${price?.input} in and $${price?.output} out per million tokens`;
  return price ? `${adapterOf(coder)} on ${modelNameOf(coder)}, ${rates}` : adapterOf(coder);
}

/** The tightest of the caps in dollars, over the coders that can spend anything. */
function mostNanoUsd({ coders, budgets, policies }: Settings): number {
  const isPaid = (coder: Coder): boolean =>
    policies.maxIterations > 0 &&
    (meteredModelOf(coder)?.tariff.some((price) => price.input + price.output > 0) ?? false);
  const own = coders
    .filter(isPaid)
    .reduce((total, { cap }) => total + (cap.nanoUsd ?? Number.POSITIVE_INFINITY), 0);
  return Math.min(
    own,
    budgets.run.nanoUsd,
    budgets.roles.coder?.nanoUsd ?? Number.POSITIVE_INFINITY,
  );
}
