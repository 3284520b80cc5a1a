/** Files whose names alone say that they hold a credential. */

const SECRET_NAMES = [
  /(^|\/)\.env(rc|[._-][^/]+)?(\/|$)|\.env$/,
  /\.(pem|key|p8|p12|pfx|jks|keystore|ppk|gpg|pgp|age|kdbx|tfstate)$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$/,
  /(^|\/)(_netrc|\.(netrc|npmrc|authinfo|pgpass|pypirc|htpasswd|git-credentials))$/,
  /(^|\/)\.(ssh|aws|gnupg)\//,
  /(^|\/)(\.kube\/config|\.docker\/config\.json|\.?credentials\.(json|toml|ya?ml))$/,
];
const BACKUP_ENDING = /(~|\.(bak|backup|old|orig|save))$/;
const TEMPLATE_NAME = /[._-](example|sample|template|dist)(\.env)?$/;
const TELLING_WORD =
  /(^|[^a-z])(secrets?|creds|credentials?|passwords?|passwd|token|api.?keys?|service.?account|kubeconfig|tfvars)([^a-z][^/]*)?$/;

/** A folder's path must end with a slash. */
export function hasSecretName(path: string): boolean {
  const name = path.toLowerCase().replace(BACKUP_ENDING, "");
  return !TEMPLATE_NAME.test(name) && SECRET_NAMES.some((pattern) => pattern.test(name));
}

/** Weaker evidence, as in `api-token.txt`. It is enough only for a file that nobody has committed. */
export function hintsAtSecret(path: string): boolean {
  const name = path.toLowerCase();
  return !TEMPLATE_NAME.test(name) && TELLING_WORD.test(name);
}
