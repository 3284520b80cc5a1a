/** Real Chromium, and what must hold of any page in it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { openBrowser } from "../../bench/browser.ts";

export const reportOf = (runDir) => pathToFileURL(join(runDir, "report.html")).href;

/** One browser for the suite. A page that it opens fails its test by logging an error. */
export function browsing() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await openBrowser();
  });
  afterAll(() => browser?.close());
  return async (url, { mayLog, ...options } = {}) => {
    const page = await browser.newPage(options);
    const errors = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !mayLog?.test(message.text())) errors.push(message.text());
    });
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "confirm") errors.push(`a dialog opened: ${dialog.message()}`);
      return dialog.accept();
    });
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** With everything unfolded: light at a session, and dark on a phone. */
export async function expectUsable(page) {
  await page.evaluate(axe.source);
  await page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    const serious = violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    expect(serious, colorScheme).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
}

export const textOf = (page, selector) => expect.poll(() => page.locator(selector).textContent());

export async function csvOf(page, name) {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: `Export ${name} as CSV` }).click();
  return readFileSync(await (await download).path(), "utf8");
}
