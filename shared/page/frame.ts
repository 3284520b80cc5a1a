/** The document around any page: its style, its one script, and the policy that allows no other. */
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Html, html } from "../base/html.ts";

const asset = (name: string): string =>
  readFileSync(join(import.meta.dirname, "browser", name), "utf8").replaceAll("\r\n", "\n");

const STYLE = new Html(asset("style.css"));
/** Each file keeps its names to itself. */
const SCRIPT = new Html(
  ["tables.js", "navigation.js", "live.js"].map((name) => `{\n${asset(name)}}`).join("\n"),
);
const LOGO = html`<svg viewBox="0 0 24 24" width="22" height="22" aria-hidden="true"><path d="M2 21v-5l6-4v4l7-8v5l7-10v18z"/></svg>`;

export function contentSecurityPolicy(isServed: boolean): string {
  return [
    "default-src 'none'",
    `script-src 'sha256-${hash("sha256", SCRIPT.markup, "base64")}'`,
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(isServed ? ["connect-src 'self'"] : []),
  ].join("; ");
}

export interface Frame {
  title: string;
  /** The way to the list of runs, if the page is served. */
  home: string | undefined;
  /** Stands beside the logo. */
  heading: Html;
  /** A live page replaces each of these, by its id, when it has changed. */
  parts: [id: string, body: Html][];
}

export function frame({ title, home, heading, parts }: Frame): string {
  const isServed = home !== undefined;
  return html`<!doctype html>
<html lang="en"${isServed ? html` data-home="${home}"` : ""}>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(isServed)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>${title} · Pawl</title>
<style>${STYLE}</style>
</head>
<body>
<header>${isServed ? html`<a class="brand" href="${home}">${LOGO}Pawl</a>` : html`<span class="brand">${LOGO}Pawl</span>`}
<div id="part-heading" data-part>${heading}</div>
<button id="theme" type="button" aria-label="Switch between light and dark" hidden>◐</button></header>
<main>
${parts.map(([id, body]) => html`<div id="part-${id}" data-part>${body}</div>\n`)}</main>
<div id="said" role="status"></div>
<script type="module">${SCRIPT}</script>
</body>
</html>
`.markup;
}
