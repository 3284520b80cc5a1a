/** What both faces show and act on: a transcript, and at most one run. Nothing here draws. */

import { InputError } from "../../shared/base/errors.ts";
import { printable } from "../../shared/base/text.ts";
import type { Asked } from "../../shared/sandbox/choose.ts";
import { pawl } from "../io/summary.ts";
import type { Where } from "../run/open.ts";
import { Attachment } from "./attachment.ts";

const TRANSCRIPT_LINES = 5_000;
const LINE_CHARS = 4_000;
/** Suggestions for a shell that have a slash command of the same name. */
const SUGGESTED = ["resume", "champion", "approve", "reject"];

export interface Setting extends Where {
  sandbox?: Asked | undefined;
}

export interface Line {
  /** Printable, with no line break or tab. */
  text: string;
  /** `typed` is the user's own line, shown back. */
  source: "typed" | "pawl";
  at?: string | undefined;
}

export interface Choice {
  value: string;
  detail: string;
  isChosen?: boolean;
}

export interface Question {
  title: string;
  choices: Choice[];
  takesMany: boolean;
}

/** Resolves when the session has been left. `enter` carries out a line, and never rejects. */
export type Face = (session: Session, enter: (line: string) => Promise<void>) => Promise<void>;

export class Session {
  readonly setting: Setting;
  readonly lines: Line[] = [];
  /** Each is called at every change, with the lines that it added. */
  readonly listeners = new Set<(added: Line[]) => void>();
  /** The commands that have not finished, as they were typed. */
  readonly pending: string[] = [];
  attachment: Attachment | undefined;
  /** Set by a face that can ask. It gives nothing if the user declines. */
  pick: ((question: Question) => Promise<string[] | undefined>) | undefined;
  readonly #leaving = new AbortController();
  readonly left: AbortSignal = this.#leaving.signal;
  /** Runs that were still going when another took their place. */
  readonly #passedOver = new Map<string, Attachment>();
  #unfinished: string[] = [];

  constructor(setting: Setting) {
    this.setting = setting;
  }

  print(text: string, { source = "pawl", at }: Partial<Omit<Line, "text">> = {}): void {
    if (this.left.aborted) return;
    const added = printable(this.#withSlashes(text))
      .replaceAll("\t", "    ")
      .split("\n")
      .map((line) => (line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}…` : line))
      .map((line): Line => ({ text: line.toWellFormed(), source, at }));
    for (const line of added) this.lines.push(line);
    this.lines.splice(0, this.lines.length - TRANSCRIPT_LINES);
    this.changed(added);
  }

  changed(added: Line[] = []): void {
    for (const listener of this.listeners) listener(added);
  }

  async attach(id: string): Promise<void> {
    const next = await Attachment.open(id, this.setting);
    if (this.left.aborted) return;
    const { runId, kind } = next.state;
    const last = this.attachment;
    last?.close();
    if (last?.isLive && last.state.runId !== runId) {
      this.#passedOver.set(last.state.runId, last);
      this.print(`${last.state.runId} goes on without this view.`);
    }
    this.#passedOver.delete(runId);
    this.attachment = next;
    const comfort = next.isLive ? " Type to steer it. Leaving does not end it; /stop does." : "";
    this.print(`Attached to ${runId} (${kind.name}).${comfort}`);
    next.follow((news) => {
      for (const { text, at } of news) this.print(text, { at });
      this.changed();
    });
  }

  attached(): Attachment {
    if (this.attachment) return this.attachment;
    throw new InputError("no run is attached. /run FILE starts one, and /attach finds one.");
  }

  leave(): void {
    if (this.left.aborted) return;
    this.#unfinished = [...this.pending];
    this.attachment?.close();
    this.#leaving.abort();
  }

  /** What has been left going, for the terminal to keep. */
  farewell(): string[] {
    const { attachment } = this;
    return [
      ...[...this.#passedOver.values(), ...(attachment ? [attachment] : [])].flatMap(
        ({ state, run, isLive, glance }) =>
          isLive && !state.ending
            ? [
                `${state.runId} was left running. It does not need this terminal.`,
                `  Watch it with: ${pawl} attach ${run.args}`,
                `  End it with:   ${pawl} stop ${run.args}`,
              ]
            : [`${state.runId}: ${glance.status}, ${glance.headline}`],
      ),
      ...this.#unfinished.map((line) => `Left before this had finished: ${line}`),
    ];
  }

  #withSlashes(text: string): string {
    const args = this.attachment?.run.args;
    return SUGGESTED.reduce(
      (result, name) => result.replaceAll(`${pawl} ${name} ${args}`, `/${name}`),
      text,
    );
  }
}
