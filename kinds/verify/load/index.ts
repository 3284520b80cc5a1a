/** How the files of a `verify` run are read. */

import { listed, plural } from "../../../shared/base/text.ts";
import type { Loader } from "../../../shared/run/kind.ts";
import { validationReport } from "../presenter/result.ts";
import { ClaimsFile } from "../schemas/claims-file.ts";
import type { Problem } from "../schemas/records.ts";
import type { Types } from "../state/state.ts";
import { estimate } from "./estimate.ts";
import { loadRunFile } from "./run-file.ts";
import { VerifyFile } from "./schema.ts";

export const loader: Loader<Types> = {
  load: loadRunFile,
  files: {
    verify: { title: "A verify run file", schema: VerifyFile },
    claims: { title: "claims.yaml", schema: ClaimsFile },
  },
  describe,
  estimate,
  validationReport,
};

function describe({ name, texts, list }: Problem): string {
  if (!list) return `${name}: list and settle the claims of ${listed(texts, 3) || "its source"}`;
  const assumed = new Set(list.claims.flatMap(({ id, check }) => (check ? [] : id)));
  const ready = list.claims.filter(
    ({ check, needs }) => check && needs.every((id) => assumed.has(id)),
  );
  return `${name}: settle ${plural(list.claims.length, "claim")}, starting with ${listed(ready.map(({ id }) => id))}`;
}
