/** What the keys do: the input line, its history, the menu, a picker and scrolling. */
import { commands } from "../commands.ts";
import type { Choice, Line, Question, Session } from "../session.ts";
import { BLANK, type Draft, draftText, edit, insert } from "./editor.ts";
import { fuzzy } from "./fuzzy.ts";

interface Picker extends Question {
  chosen: Set<string>;
  isTouched: boolean;
  answer(values: string[] | undefined): void;
}

export class Controls {
  draft: Draft = BLANK;
  /** The highlighted row of the menu or the picker. */
  index = 0;
  picker: Picker | undefined;
  /** While scrolled back, the transcript holds still as it was. */
  scroll: { lines: Line[]; rowsBack: number } | undefined;
  /** From the latest frame: the transcript's height, and whether its first row was in sight. */
  page = { rows: 1, rowsBack: 0, isAtTop: true };
  readonly #session: Session;
  readonly #enter: (line: string) => Promise<void>;
  readonly #history: string[] = [];
  /** How far back in the history the draft is from. */
  #recalled = 0;

  constructor(session: Session, enter: (line: string) => Promise<void>) {
    this.#session = session;
    this.#enter = enter;
  }

  /** The rows of the picker if one is open, or else of the menu of commands. */
  options(): Choice[] {
    const text = draftText(this.draft);
    if (this.picker) return fuzzy(text, this.picker.choices, ({ value }) => value);
    if (!/^\/\w*$/.test(text) || this.#recalled > 0) return [];
    return fuzzy(text.slice(1), commands, ({ name }) => name).map(({ name, about }) => ({
      value: `/${name}`,
      detail: about,
    }));
  }

  ask(question: Question): Promise<string[] | undefined> {
    this.picker?.answer(undefined);
    const { promise, resolve } = Promise.withResolvers<string[] | undefined>();
    const chosen = new Set(question.choices.flatMap((each) => (each.isChosen ? each.value : [])));
    const setAside = this.draft;
    const answer = (values: string[] | undefined): void => {
      this.picker = undefined;
      this.#write(setAside);
      resolve(values);
    };
    this.picker = { ...question, chosen, isTouched: false, answer };
    this.#write(BLANK);
    this.#session.changed();
    return promise;
  }

  type(text: string): void {
    if (text === " " && this.picker?.takesMany) this.press("tab");
    else this.#write(insert(this.draft, text));
  }

  press(key: string): void {
    const options = this.options();
    const option = options[this.index]?.value;
    const isBlank = draftText(this.draft) === "";
    if (key === "pageup" || key === "pagedown") this.#turnPage(key === "pageup" ? 1 : -1);
    else if ((key === "up" || key === "down") && options.length > 0)
      this.index = (this.index + options.length + (key === "up" ? -1 : 1)) % options.length;
    else if (this.picker) this.#pressInPicker(this.picker, key, option);
    else if (key === "up" || key === "down") this.#recall(key === "up" ? 1 : -1);
    else if (key === "enter") this.#send(option ?? draftText(this.draft));
    else if (key === "tab" && option) this.#write({ before: `${option} `, after: "" });
    else if (key === "escape" && this.scroll) this.scroll = undefined;
    else if ((key === "ctrl-c" || key === "ctrl-d") && isBlank) this.#session.leave();
    else if (key === "ctrl-c" || key === "escape") this.#write(BLANK);
    else this.#write(edit(this.draft, key));
  }

  #pressInPicker(picker: Picker, key: string, option: string | undefined): void {
    const { chosen, takesMany, isTouched } = picker;
    if (key === "escape" || key === "ctrl-c") picker.answer(undefined);
    else if (key === "enter" && isTouched) picker.answer([...chosen]);
    else if (key === "enter" && option) picker.answer([...chosen.add(option)]);
    else if (key === "tab" && option && takesMany) {
      if (!chosen.delete(option)) chosen.add(option);
      picker.isTouched = true;
    } else this.#write(edit(this.draft, key));
  }

  #send(line: string): void {
    if (line.trim() && line !== this.#history.at(-1)) this.#history.push(line);
    this.#write(BLANK);
    this.scroll = undefined;
    void this.#enter(line);
  }

  #recall(step: number): void {
    const recalled = this.#recalled + step;
    if (recalled < 0 || recalled > this.#history.length) return;
    this.#write({ before: this.#history[this.#history.length - recalled] ?? "", after: "" });
    this.#recalled = recalled;
  }

  #turnPage(step: number): void {
    const { rows, isAtTop } = this.page;
    if (step > 0 && isAtTop) return;
    const rowsBack = this.page.rowsBack + step * Math.max(1, rows - 2);
    const lines = this.scroll?.lines ?? [...this.#session.lines];
    this.page = { rows, rowsBack: Math.max(0, rowsBack), isAtTop: false };
    this.scroll = rowsBack > 0 ? { lines, rowsBack } : undefined;
  }

  #write(draft: Draft): void {
    if (draftText(draft) !== draftText(this.draft) || draft === BLANK) {
      this.index = 0;
      this.#recalled = 0;
    }
    this.draft = draft;
  }
}
