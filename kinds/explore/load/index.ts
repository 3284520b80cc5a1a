/** How the run file of an `explore` run is read. */

import { join } from "node:path";
import { listed, oneLine, plural } from "../../../shared/base/text.ts";
import type { Loader } from "../../../shared/run/kind.ts";
import type { Types } from "../state/state.ts";
import { loadRunFile } from "./run-file.ts";
import { ExploreFile } from "./schema.ts";

export const loader: Loader<Types> = {
  load: loadRunFile,
  files: { explore: { title: "An explore run file", schema: ExploreFile } },
  describe: ({ question, notes, method }) =>
    `${oneLine(question, 200)} (${plural(notes.length, "note")}, at most ${plural(method.maxCandidates, "design")})`,
  validationReport({ problem: { notes, brokenLinks, earlier, destination } }) {
    const decisions = notes.filter(({ isDecision }) => isDecision).map(({ id }) => id);
    return {
      json: {
        notes_in_view: notes.length,
        decisions,
        broken_links: brokenLinks,
        earlier_designs: earlier.length,
      },
      facts: [
        ["notes", `${notes.length} in view, with ${plural(brokenLinks.length, "broken link")}`],
        ["decisions", listed(decisions) || "none in force"],
        ["promotes into", join(destination.notesDir, destination.designFolder)],
      ],
    };
  },
};
