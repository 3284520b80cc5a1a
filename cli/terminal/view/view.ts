/** The full-screen face. This is the only file that knows of Ink or React. */
import { addAbortListener } from "node:events";
import {
  Box,
  type Key,
  render,
  Text,
  useAnimation,
  useCursor,
  useInput,
  usePaste,
  useWindowSize,
} from "ink";
import { createElement, type ReactElement, useEffect, useReducer } from "react";
import { printable } from "../../../shared/base/text.ts";
import type { Face, Session } from "../session.ts";
import { FRAME_MS } from "./bars.ts";
import { Controls } from "./controls.ts";
import { renderFrame } from "./frame.ts";
import type { Row } from "./row.ts";

const namedKeys: [keyof Key, string][] = [
  ["upArrow", "up"],
  ["downArrow", "down"],
  ["leftArrow", "left"],
  ["rightArrow", "right"],
  ["pageUp", "pageup"],
  ["pageDown", "pagedown"],
  ["return", "enter"],
  ...(["home", "end", "escape", "tab", "backspace", "delete"] as const).map(
    (name): [keyof Key, string] => [name, name],
  ),
];

export const view: Face = async (session, enter) => {
  if (session.left.aborted) return;
  const controls = new Controls(session, enter);
  session.pick = (question) => controls.ask(question);
  // A terminal that has been closed fails when it is read, and again when it is restored.
  process.stdin.on("error", () => session.leave()).on("end", () => session.leave());
  const app = render(createElement(Screen, { session, controls }), {
    alternateScreen: true,
    // Ink would otherwise take CI=true in the environment to mean that nobody is watching.
    interactive: true,
    exitOnCtrlC: false,
  });
  using _leaving = addAbortListener(session.left, () => app.unmount());
  await app.waitUntilExit();
};

function Screen({ session, controls }: { session: Session; controls: Controls }): ReactElement {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    session.listeners.add(redraw);
    redraw();
    return () => void session.listeners.delete(redraw);
  }, [session]);
  useInput((input, key) => {
    deliver(controls, input, key);
    redraw();
  });
  usePaste((text) => {
    controls.type(text);
    redraw();
  });
  const isBusy = Boolean(session.attachment?.isLive) || session.pending.length > 0;
  useAnimation({ interval: FRAME_MS, isActive: isBusy && !controls.picker });
  const size = useWindowSize();
  const { rows, cursor, page } = renderFrame(session, controls, size, Date.now());
  controls.page = page;
  useCursor().setCursorPosition(cursor);
  const box = { flexDirection: "column", width: size.columns, height: size.rows } as const;
  return createElement(Box, box, ...rows.map(draw));
}

function draw(row: Row): ReactElement {
  const spans = row.map(({ text, color, ...style }) =>
    createElement(
      Text,
      { ...style, color: process.env.NO_COLOR ? undefined : color },
      printable(text).replace(/[\n\t]/g, " "),
    ),
  );
  const line = createElement(Text, { wrap: "truncate" }, ...spans);
  return createElement(Box, { height: 1, flexShrink: 0 }, line);
}

/** Keys that were typed faster than they were read come as one string, with Enter and the like in it. */
function deliver(controls: Controls, input: string, key: Key): void {
  const name = namedKeys.find(([flag]) => key[flag])?.[1] ?? (key.ctrl && `ctrl-${input}`);
  if (name) controls.press(name);
  else if (!key.meta)
    for (const character of input) {
      const code = character.charCodeAt(0);
      if (character === "\r" || character === "\n") controls.press("enter");
      else if (character === "\t") controls.press("tab");
      else if (code < 32) controls.press(`ctrl-${String.fromCharCode(96 + code)}`);
      else controls.type(character);
    }
}
