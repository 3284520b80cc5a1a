import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { output } from "../support/deployed.ts";
import { root } from "../support/project.ts";

export const chart = join(root, "deploy/helm/pawl");

export const setting = (values) =>
  Object.entries(values).flatMap(([key, value]) => [
    "--set-json",
    `${key}=${JSON.stringify(value)}`,
  ]);

/** What the release `pawl` in the namespace `fleet` would be. Gives a function from a kind to its objects. */
export async function render(values = {}) {
  const flags = setting({ image: "services", "sandboxes.image": "sandbox", ...values });
  const text = await output("helm", ["template", "pawl", chart, "--namespace", "fleet", ...flags]);
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  return (...kinds) => objects.filter((object) => kinds.includes(object?.kind));
}
