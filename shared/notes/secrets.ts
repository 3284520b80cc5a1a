/** Tells files that hold a credential. It goes by shape, so it cannot find every one. */

const NAMES = [
  /(^|\/)\.env(rc|\.[^/]+)?$|\.env$/,
  /\.(pem|key|p12|pfx|jks|keystore|ppk|gpg|pgp|age|kdbx|tfstate)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
  /(^|\/)(_netrc|\.(netrc|authinfo|pgpass|pypirc|htpasswd|git-credentials))$/,
  /(^|\/)(\.aws\/credentials|\.kube\/config|\.docker\/config\.json|credentials\.json)$/,
];
const TEMPLATE_NAME = /[.-](example|sample|template|dist)(\.env)?$/;

/** A header with a body after it. Code that only names the header has none. */
const KEY_BLOCK =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,300}?[A-Za-z\d+/]{40}/;
const TOKEN = new RegExp(
  `(?<![\\w-])(?:${[
    /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
    /gh[pousr]_[A-Za-z\d]{36}|github_pat_\w{40}|glpat-[\w-]{20}/,
    /sk-(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[A-Za-z\d]{16})[\w-]{32}|[sr]k_live_[A-Za-z\d]{20}/,
    /xox[abeprs]-\d[A-Za-z\d-]{20}|hooks\.slack\.com\/services\/T\w+\/B\w+\/\w{20}/,
    /AIza[\w-]{35}|(?:hf|npm)_[A-Za-z\d]{34}|pypi-AgE[\w-]{40}/,
    /eyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{20}/,
  ]
    .map(({ source }) => source)
    .join("|")})`,
  "g",
);
const ASSIGNMENT =
  /(pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|auth)[ _-]?key)["'*]{0,2}[ \t]{0,20}(?::=|=>|::|[:=])\*{0,2}[ \t]{0,20}(["'`]?)([^\s"'`]{8,200})/gi;
const IN_PASSING = /:\/\/[^\s:/@]{0,100}:([^\s/@]{8,200})@|\bBearer ([\w.~+/=-]{20,2000})/g;
const PLACEHOLDER =
  /example|sample|dummy|fake|test|change.?me|placeholder|redacted|your|passw|secret|token|x{4}|\*{3}|\.{3}|…|^[$%<{/~]|\$\{|:\/\//i;
const PROSE_OR_SETTINGS =
  /(^|\/)[^./]*$|\.(org|md|txt|rst|ya?ml|ini|cfg|conf|properties|sh)$|\/?\.\w+rc$|\.env\b/;

/** By its name or by its content. Source code that only handles secrets does not match. */
export function holdsSecret(path: string, bytes: Buffer): boolean {
  const name = path.toLowerCase();
  if (!TEMPLATE_NAME.test(name) && NAMES.some((pattern) => pattern.test(name))) return true;
  const text = bytes.toString("latin1");
  // In source code a value without quotes is an expression.
  const allowsBare = PROSE_OR_SETTINGS.test(name);
  return (
    KEY_BLOCK.test(text) ||
    text.matchAll(TOKEN).some(([token]) => !/example|(.)\1{7}/i.test(token)) ||
    text.matchAll(IN_PASSING).some(([, inUrl, bearer]) => looksReal(inUrl ?? bearer ?? "")) ||
    text.matchAll(ASSIGNMENT).some(([, key = "", quote, value = ""]) => {
      if (!quote && (!allowsBare || /^[\w.]+[([]|^[a-z_]\w*(\.[a-z_]\w*)+\W?$/i.test(value))) {
        return false;
      }
      // People choose short passwords. A short "token" is more likely a parser's.
      return looksReal(value) && (/^pass/i.test(key) || value.length >= 16);
    })
  );
}

/** Printable ASCII that mixes letters with digits, and is no placeholder or constant's name. */
function looksReal(value: string): boolean {
  const isMixed = /^[!-~]+$/.test(value) && /[a-z]/i.test(value) && /\d/.test(value);
  return isMixed && !PLACEHOLDER.test(value) && !/^[A-Z\d]+(_[A-Z\d]+)+$/.test(value);
}
