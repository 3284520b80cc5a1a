/** The page's small parts. */

import { type Html, html } from "../base/html.ts";
import { tidy } from "../document/blocks.ts";
import type { Tile } from "../run/view.ts";

export type Tone = "good" | "info" | "bad" | "warn" | "plain" | "aside";

/** A status is always a glyph and a word as well as a colour. */
export type Mark = [tone: Tone, glyph: string, word: string];

export function badge([tone, glyph, word]: Mark): Html {
  return html`<span class="badge ${tone}"><i aria-hidden="true">${glyph}</i>${word}</span>`;
}

export function tiles(all: Tile[]): Html {
  const tile = ({ name, value, note, share }: Tile): Html =>
    html`<li><span>${tidy(name)}</span><b>${value}</b>${share === undefined ? "" : bar(share)}<small>${tidy(note)}</small></li>`;
  return html`<ul class="tiles">${all.map(tile)}</ul>`;
}

/** It only repeats a figure that stands beside it. */
export function bar(share: number): Html {
  const percent = Math.round(100 * Math.min(1, Math.max(0, share || 0)));
  return html`<span class="bar" aria-hidden="true"><span style="width:${percent}%"></span></span>`;
}

export function facts(all: [name: string, value: string][]): Html {
  return html`<dl>${all.map(([name, value]) => html`<dt>${name}</dt><dd>${tidy(value)}</dd>`)}</dl>`;
}

export function hint(text: string | Html): Html {
  return html`<p class="hint">${text}</p>`;
}

/** The id keeps it open when a live page is refreshed. */
export function disclosure(id: string, summary: string | Html, body: Html, isOpen = false): Html {
  return html`<details${isOpen ? " open" : ""}><summary id="${id}">${summary}</summary>${body}</details>`;
}

/** Something wide, which a keyboard can scroll. */
export function scroller(name: string, body: Html): Html {
  return html`<div class="scroll" role="group" aria-label="${name}" tabindex="0">${body}</div>`;
}

export function hrefTo(id: string): string {
  return `#${encodeURIComponent(id.toWellFormed())}`;
}

export function formatDuration(ms: number): string {
  if (ms < 120_000) return `${Number((ms / 1_000).toPrecision(ms < 10_000 ? 2 : 3))} s`;
  if (ms < 7_200_000) return `${Number((ms / 60_000).toPrecision(3))} min`;
  return `${Number((ms / 3_600_000).toPrecision(3))} h`;
}

export function formatTime(at: string): string {
  return `${at.slice(0, 10)} ${at.slice(11, 19)} UTC`;
}

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}
