/** The report of a 10,000-candidate run: its size, and how soon Chromium can use it. */

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { sha256 } from "../shared/base/files.ts";
import { random } from "../shared/base/random.ts";
import { EMPTY } from "../shared/ledger/chain.ts";
import { renderPage } from "../shared/page/page.ts";
import { loadPage, type View } from "../shared/page/view.ts";
import { foldHistory, startHistory } from "../shared/run/history.ts";
import { attemptTaskId } from "../shared/run/work.ts";
import { openBrowser } from "./browser.ts";
import { SimulatedRun, simulatedCoders } from "./simulated-run.ts";

const CANDIDATES = 10_000;
const LOADS = 5;
const MESSAGES = 20;
const TEXT = Buffer.from(JSON.stringify({ prompt: ["word ".repeat(4_000)] }));
const TEXT_HASH = sha256(TEXT);

/** Each candidate rewrites all of its 300 lines, and each iteration has a long transcript. */
export async function simulatedView(candidates: number): Promise<View> {
  const run = new SimulatedRun(1, { noise: 0.02 }, { coders: simulatedCoders(64) });
  const history = startHistory();
  const draw = random(1);
  let length = 0;
  run.listener = (untimed) => {
    const event = { ...untimed, at: new Date(500 * ++length).toISOString() };
    if (event.type !== "attempt.started" || !history.agents.has(attemptTaskId(event.attemptId)))
      return foldHistory(history, event);
    foldHistory(history, { ...event, pack: TEXT_HASH });
  };
  await run.calibrate();
  for (let count = 1; count <= candidates; count++) {
    const { attemptId } = run.begin();
    history.transcripts
      .get(attemptId)
      ?.messages.push(...Array(MESSAGES).fill({ from: "model", content: TEXT_HASH }));
    const source = `value = compute(${count}, "a line of the candidate")\n`.repeat(300);
    await run.submit(attemptId, (0.9 + 0.6 * draw()) / count ** 0.2, source);
    run.commit({ type: "attempt.ended", attemptId, outcome: { kind: "done" } });
  }
  return {
    ...{ state: run.state, history, chain: { head: { ...EMPTY, length } }, isLive: true },
    read: (hash) => (hash === TEXT_HASH ? TEXT : run.readBlob(hash)),
  };
}

export async function report(): Promise<void> {
  const view = await simulatedView(CANDIDATES);
  const startMs = performance.now();
  const markup = renderPage(view, await loadPage(view.state));
  const renderMs = performance.now() - startMs;
  await using stack = new AsyncDisposableStack();
  const dir = stack.adopt(mkdtempSync(join(tmpdir(), "pawl-report-")), (path) =>
    rmSync(path, { recursive: true }),
  );
  const path = join(dir, "report.html");
  writeFileSync(path, markup);
  const browser = stack.use(await openBrowser());
  const loads = [];
  for (let count = 0; count < LOADS; count++) {
    await using page = await browser.newPage();
    const painted = "new Promise((go) => requestAnimationFrame(() => setTimeout(go)))";
    const timed = async (code: string): Promise<number> =>
      Math.round(await page.evaluate(`(async () => { ${code} })()`));
    // Time on the page's own thread says what a busy machine's clock cannot.
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    await page.goto(pathToFileURL(path).href);
    const usableMs = await timed(`await ${painted}; return performance.now()`);
    const { metrics } = await devtools.send("Performance.getMetrics");
    const busy = metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
    const act = (code: string): Promise<number> =>
      timed(
        `const at = performance.now(); ${code}; await ${painted}; return performance.now() - at`,
      );
    loads.push({
      "usable, ms": usableMs,
      "its CPU, ms": Math.round(1_000 * busy),
      "first filter, ms": await act(
        'const box = document.getElementById("candidate-table-filter"); box.value = "crowned"; box.oninput()',
      ),
      "sort, ms": await act('document.getElementById("candidate-table-2").click()'),
    });
  }
  const megabytes = (Buffer.byteLength(markup) / 1e6).toFixed(1);
  console.log(`${CANDIDATES} candidates: ${megabytes} MB, drawn in ${Math.round(renderMs)} ms`);
  console.table(loads);
}
