/** Preloaded into the real command, where it adds `riddle` to kinds/index.ts as that file is read. */
import { registerHooks } from "node:module";

const riddle = import.meta.resolve("../riddle/index.ts");

registerHooks({
  load(url, context, nextLoad) {
    const loaded = nextLoad(url, context);
    if (!url.endsWith("/kinds/index.ts")) return loaded;
    const listed = `${loaded.source}`.replace(/\] as const/, ", riddle$&");
    return { ...loaded, source: `import { riddle } from "${riddle}";\n${listed}` };
  },
});
