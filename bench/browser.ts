/** Real Chromium, for the page's benchmark and its tests. */
import { type Browser, chromium } from "playwright-core";
import which from "which";

export function openBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: which.sync("chromium") });
}
