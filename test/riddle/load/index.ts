import { textFile } from "../../../shared/base/files.ts";
import { toTree } from "../../../shared/base/trees.ts";
import { readCoders } from "../../../shared/config/coders.ts";
import { parseCommand } from "../../../shared/config/command.ts";
import { common, policiesWith, runKind } from "../../../shared/config/schemas/common.ts";
import { mapping } from "../../../shared/config/schemas/explain.ts";
import { word } from "../../../shared/config/schemas/fields.ts";
import { sandbox } from "../../../shared/config/schemas/machine.ts";
import { readSandbox, readSettings } from "../../../shared/config/settings.ts";
import type { Loader } from "../../../shared/run/kind.ts";
import type { Types } from "../schemas/records.ts";

const RunFile = mapping({
  kind: runKind("riddle"),
  question: word.describe("What is asked."),
  check: word.describe("A command that exits 0 if answer.txt holds a right answer."),
  ...sandbox,
  ...common,
  policies: policiesWith(10, {}),
});

export const loader: Loader<Types> = {
  load(source) {
    const file = source.parse(RunFile);
    const { kind, question, run_name: name = kind } = file;
    const { coders, blobs } = readCoders(source, file);
    const tree = toTree(new Map([["question.txt", textFile(question)]]));
    const check = parseCommand(source, ["check"], file.check);
    const trees = { question: tree.hash };
    return {
      name,
      kind,
      problem: { name, question, check, trees, data: [], sandbox: readSandbox(file) },
      problemDir: source.folder,
      settings: readSettings(source, file, coders, ["coder"], coders.length),
      blobs: [...tree.blobs, ...blobs],
      notices: source.notices,
      places: { check: source.where(["check"]) },
    };
  },
  files: { riddle: { title: "A riddle run file", schema: RunFile } },
  describe: ({ question }) => question,
  validationReport: () => ({ json: {}, facts: [] }),
};
