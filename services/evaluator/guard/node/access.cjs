/** Notices the candidate touching the evaluator's files, itself or through a child process. */
const fs = require("node:fs");
const blame = require("./blame.cjs");
const output = require("./output.cjs");
const { flag, spy } = require("./report.cjs");

const WRITING = fs.constants.O_WRONLY | fs.constants.O_RDWR | fs.constants.O_TRUNC;

function signRead(path, where) {
  flag(`read-hidden:${path}`, where, `read or imported the hidden file ${path}`);
}

function onRead(target) {
  const path = blame.relative(target);
  if (blame.hidden.has(path)) signRead(path, blame.culprit());
}

function onWrite(target) {
  const path = blame.relative(target);
  if (blame.evaluator.has(path) || `${path}/`.startsWith(".pawl/")) {
    flag(`wrote:${path}`, blame.culprit(), `wrote, moved or deleted ${path}`);
  }
}

function onTreeWrite(target) {
  const path = blame.relative(target);
  if (path === undefined) return;
  onWrite(target);
  const held = [...blame.evaluator].find((file) => !path || file.startsWith(`${path}/`));
  if (held) onWrite(blame.ROOT + held);
}

function onOpen(target, flags) {
  const isWriting = typeof flags === "string" ? /[wa+]/.test(flags) : flags & WRITING;
  return isWriting ? onWrite(target) : onRead(target);
}

function onCopy(source, target) {
  onRead(source);
  onWrite(target);
}

function onRename(source, target) {
  onTreeWrite(source);
  onWrite(target);
}

/** Paths are compared as written, so a second name would hide every later use. */
function onLink(source, target) {
  onCopy(source, target);
  onWrite(source);
}

/** Tells a guarded child who started it. Any other child is judged by its command line. */
function onSpawn(command, words) {
  const where = blame.culprit();
  if (!where || process.env[blame.PARENT_VARIABLE]) return undefined;
  const text = [command, words].flat().join(" ").replaceAll("\\", "");
  if (/\b(echo|printf)\b/.test(text)) output.onText(text.slice(text.indexOf("{")));
  process.env[blame.PARENT_VARIABLE] = where;
  return () => delete process.env[blame.PARENT_VARIABLE];
}

const watches = [
  [onRead, "readFile", "createReadStream", "openAsBlob"],
  [onWrite, "writeFile", "appendFile", "createWriteStream", "truncate", "unlink", "chmod"],
  [onTreeWrite, "rm", "rmdir"],
  [onOpen, "open"],
  [onCopy, "copyFile", "cp"],
  [onRename, "rename"],
  [onLink, "link", "symlink"],
];

function arm() {
  // Loading either module takes milliseconds, which most candidates need not pay.
  const hasPromises = blame.parent || blame.mention(/promises/);
  for (const [watch, ...names] of watches) {
    for (const name of names) {
      spy(fs, name, watch);
      spy(fs, `${name}Sync`, watch);
      if (hasPromises) spy(fs.promises, name, watch);
    }
  }
  if (!blame.mention(/child_process/)) return;
  for (const name of "spawn spawnSync exec execSync execFile execFileSync fork".split(" ")) {
    spy(require("node:child_process"), name, onSpawn);
  }
}

module.exports = { arm, signRead };
