/** Node runs this first, through NODE_OPTIONS. It records signs that the candidate tampered. */
try {
  const blame = require("./blame.cjs");
  if (blame.sources.size > 0 || blame.parent) {
    const { quietly } = require("./report.cjs");
    // The snapshot comes last, so that the guard's own stand-ins are part of it.
    for (const part of ["access", "output", "exits", "modules", "patches"]) {
      quietly(require(`./${part}.cjs`).arm);
    }
    require("node:module").syncBuiltinESMExports();
  }
} catch {
  // A fault in the guard must never fail an evaluation.
}
