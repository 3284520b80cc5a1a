/** Pods are held to the same contract as every other sandbox. */
import { text } from "node:stream/consumers";
import { describe } from "vitest";
import { connectCluster } from "../../shared/sandbox/cluster.ts";
import { sandboxContract } from "../support/sandbox-contract.ts";
import { freshNamespace } from "./namespace.ts";

const { pods } = freshNamespace();

/** The nodes may be other machines, so this looks from inside each pod. */
async function sleepers(seconds) {
  const list = "for each in /proc/[0-9]*; do tr '\\0' ' ' <$each/cmdline; echo; done";
  const lines = [];
  for (const { metadata } of await pods()) {
    const { stdout, stderr } = await connectCluster(undefined).exec(metadata.name, list);
    stderr.resume();
    lines.push(...(await text(stdout)).split("\n"));
  }
  return lines.filter((line) => line === `sleep ${seconds} `);
}

describe("pod sandbox", () => sandboxContract("pod", sleepers));
