/** A derived path or command could be anything, so no replayed call may act outside its process. */
const childProcess = require("node:child_process");
const dgram = require("node:dgram");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");

const WRITES =
  /^(writeFile|append|rm|unlink|rename|mkd|cp|copy|truncate|l?ch(mod|own)|symlink|link|l?utimes|createWrite)/;

/** While `isCalling()`, each such act calls `refuse`, which throws. */
function refuseEffects(isCalling, refuse) {
  const bar = (holder, isBarred, acts = () => true) => {
    for (const name of Object.keys(holder).filter((key) => isBarred.test(key))) {
      if (typeof holder[name] !== "function") continue;
      holder[name] = new Proxy(holder[name], {
        apply: (original, self, args) =>
          isCalling() && acts(args) ? refuse() : Reflect.apply(original, self, args),
      });
    }
  };
  for (const holder of [fs, fs.promises]) {
    bar(holder, WRITES);
    bar(holder, /^open(Sync)?$/, ([, flags]) =>
      typeof flags === "number" ? flags & 3 : /^[wa]|^rs?\+/.test(flags),
    );
  }
  bar(childProcess, /^(exec|spawn|fork)/);
  bar(net.Socket.prototype, /^connect$/);
  bar(net.Server.prototype, /^listen$/);
  bar(dgram, /^createSocket$/);
  bar(process, /^(kill|exit|chdir)$/);
  syncBuiltinESMExports();
}

module.exports = { refuseEffects };
