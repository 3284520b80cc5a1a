import { errorMessage, InputError } from "../../shared/base/errors.ts";
import { textFile } from "../../shared/base/files.ts";
import { say } from "../io/output.ts";
import { writeOne } from "./files.ts";

export function writeDescription(description: string, target: string): void {
  try {
    say(`wrote ${writeOne(textFile(description), target, "pull-request.md")}`);
  } catch (error) {
    throw new InputError(`cannot write ${target}: ${errorMessage(error)}`);
  }
}
