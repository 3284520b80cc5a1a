/** What a problem runs on. A run file may say so too, since a peer's folder has no place for it. */
import { z } from "zod";
import { mapping } from "./explain.ts";
import { count, list, number, optional, section, text, word } from "./fields.ts";

const Resources = mapping({
  gpu: optional(
    list(word.refine((model) => /[a-z\d]/i.test(model), "must be a model such as H100, or any.")),
  ).describe("The models of GPU that will do, such as H100; or any, or none."),
  gpu_memory_gb: optional(count).describe("The least memory that each GPU may have."),
  gpu_count: optional(number(z.int().nonnegative().max(64))).describe(
    "How many GPUs each launch gets.",
  ),
}).refine(
  ({ gpu, gpu_count, gpu_memory_gb }) =>
    !(gpu?.some((model) => /^none$/i.test(model)) && (gpu_count || gpu_memory_gb)),
  {
    error: 'has "gpu: none" and also asks something of a GPU. Keep one or the other.',
  },
);
export type Resources = z.infer<typeof Resources>;

const Limits = mapping({
  memory_mb: optional(
    number(z.int().refine((mb) => mb === 0 || mb >= 16, "must be at least 16, or 0 for no limit.")),
  ).describe(
    "The memory of all its processes together. By default 4096, or 32768 with a GPU. 0 is no limit.",
  ),
  disk_mb: optional(number(z.int().min(16))).describe(
    "How much its commands may write to disk. By default, 8192.",
  ),
  processes: optional(number(z.int().min(16))).describe(
    "The most processes that it may have at once. By default, 512.",
  ),
});

/** The keys that every kind's sandbox has. */
export const sandbox = {
  image: optional(word).describe(
    "The container image in which code runs, under Docker or on Kubernetes.",
  ),
  limits: section(Limits).describe("The limits on each sandbox."),
};
export type SandboxKeys = z.infer<z.ZodObject<typeof sandbox>>;

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name, such as TZ.");

export const machine = {
  env: optional(z.record(variableName, text)).describe(
    "Environment variables for every command. $PWD in a value is the project's root.",
  ),
  resources: section(Resources).describe("The GPUs that the problem needs."),
  ...sandbox,
};
