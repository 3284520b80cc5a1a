/** What a problem's set-up needs to reach package registries from here: proxies, mirrors and roots. */
import { existsSync, readFileSync } from "node:fs";
import type { File, Files } from "../../shared/files.ts";

const ADDRESSES =
  /^((https?|no|all)_proxy|npm_config_registry|pip_(extra_)?index_url|uv_index_url|goproxy)$/i;
const CERTIFICATES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "PIP_CERT",
  "CURL_CA_BUNDLE",
  "CARGO_HTTP_CAINFO",
];

/** Certificates travel as files, since a sandbox cannot see the host's. */
export function registryAccess(): { files: Files; env(workspace: string): Record<string, string> } {
  const addresses = Object.entries(process.env).filter(([name]) => ADDRESSES.test(name));
  const certificates = CERTIFICATES.flatMap((name) => {
    const source = process.env[name];
    return source && existsSync(source)
      ? [{ name, source, path: `.pawl/certificates/${name}` }]
      : [];
  });
  const fileOf = (source: string): File => ({ mode: "file", bytes: readFileSync(source) });
  return {
    files: new Map(certificates.map(({ path, source }) => [path, fileOf(source)])),
    env: (workspace) =>
      Object.fromEntries([
        ...addresses,
        ...certificates.map(({ name, path }) => [name, `${workspace}/${path}`]),
      ]),
  };
}
