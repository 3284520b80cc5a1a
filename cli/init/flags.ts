/** The flags of `init` and `optimize`. Each answers one of the questions that `init` would ask. */
import type { SandboxName } from "../../shared/sandbox/sandbox.ts";

export interface Flags {
  check?: string;
  time?: string;
  build?: string;
  setup?: string;
  image?: string;
  install?: boolean;
  goal?: string;
  model?: string[];
  budget?: number;
  iterations?: number;
  maxOutputTokens?: number;
  sandbox?: SandboxName | "auto";
  runsDir: string;
}

export interface InitFlags extends Flags {
  kind: "optimize" | "sealed" | "verify" | "explore";
  dir: string;
  acceptDraft?: boolean;
  source?: string;
  question?: string;
  notes?: string;
  sourceNode?: string;
}
