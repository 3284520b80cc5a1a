/** Gets an image onto the engine: the default is built on first use, any other is pulled. */

import { Readable } from "node:stream";
import { promisify } from "node:util";
import Docker from "dockerode";
import { InputError, messageOf } from "../errors.ts";
import { sha256, textFile } from "../files.ts";
import { toTar } from "./tar.ts";

const dockerfile = `FROM node:24-bookworm-slim
RUN apt-get update \\
 && apt-get install --yes --no-install-recommends python3 python3-numpy python3-scipy git g++ make \\
 && rm -rf /var/lib/apt/lists/*
`;

export const defaultImage = `pawl-sandbox:${sha256(dockerfile).slice(0, 12)}`;

export async function prepareImage(image: string, say: (line: string) => void): Promise<void> {
  const docker = new Docker();
  try {
    await docker.getImage(image).inspect();
    return;
  } catch (error) {
    if (statusOf(error) !== 404) throw new InputError(`image ${image}: ${messageOf(error)}`);
  }
  const isDefault = image === defaultImage;
  say(`${isDefault ? "building" : "pulling"} the image ${image} (once)`);
  try {
    const progress = isDefault ? await build(docker) : await docker.pull(image);
    const steps = await promisify(docker.modem.followProgress.bind(docker.modem))(progress);
    const failed = (steps as { error?: string }[]).find((step) => step.error);
    if (failed) throw new Error(failed.error);
  } catch (error) {
    throw new InputError(
      `could not get the image ${image}: ${messageOf(error).trim()}\n` +
        'Set "image" in problem.yaml to one that "docker images" lists or that can be pulled.',
    );
  }
}

async function build(docker: Docker): Promise<NodeJS.ReadableStream> {
  const context = await toTar(new Map([["Dockerfile", textFile(dockerfile)]]), ".", 0);
  // The host's network reaches package mirrors wherever the host itself does.
  const options = { t: defaultImage, networkmode: "host", forcerm: true };
  return docker.buildImage(Readable.from([context]), options);
}

export function statusOf(error: unknown): unknown {
  return error instanceof Error && "statusCode" in error ? error.statusCode : undefined;
}
