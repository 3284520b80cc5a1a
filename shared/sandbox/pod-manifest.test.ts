/** All of the pod sandbox that needs no cluster. test/cluster has the rest. */
import { expect, test } from "vitest";
import { podManifest, readPodState } from "./pod-manifest.ts";
import { podOptionsFrom } from "./pod-options.ts";

const manifest = (spec = {}, env = {}) =>
  podManifest(
    `a name that no label could hold: ${"é".repeat(80)}`,
    { attemptId: "t1.1", memoryMb: 1024, lifetimeMs: 60_000, ...spec },
    podOptionsFrom({ PAWL_POD_IMAGE: "tools:1", ...env }),
  );

test("a pod is unprivileged, limited, short-lived and labelled for a NetworkPolicy", () => {
  const { metadata, spec } = manifest();
  expect(metadata.labels).toEqual({
    "app.kubernetes.io/name": "pawl",
    "app.kubernetes.io/component": "sandbox",
    "pawl.owner": expect.stringMatching(/^[0-9a-f]{32}$/),
    "pawl.network": "none",
  });
  expect(spec).toMatchObject({
    activeDeadlineSeconds: 660,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
    volumes: [{ emptyDir: {} }, { emptyDir: {} }],
    containers: [
      {
        image: "tools:1",
        securityContext: { privileged: false, capabilities: { drop: ["ALL"] } },
        resources: {
          limits: { cpu: "2", memory: "1024Mi", "ephemeral-storage": "8192Mi" },
          requests: { cpu: "0.1", memory: "256Mi" },
        },
      },
    ],
  });
  expect(manifest({ hasNetwork: true }).metadata.labels["pawl.network"]).toBe("open");
  expect(manifest({ memoryMb: 0 }).spec.containers[0].resources.limits).not.toHaveProperty(
    "memory",
  );
});

test("the operator's options and the problem's image reach the pod", () => {
  const env = {
    PAWL_POD_PULL_POLICY: "Never",
    PAWL_POD_PULL_SECRETS: "one, two",
    PAWL_POD_RUNTIME_CLASS: "gvisor",
    PAWL_POD_NODE_SELECTOR: "pool=sandboxes,disk=ssd",
    PAWL_POD_CPUS: "4",
    PAWL_POD_DISK_MB: "",
    PAWL_POD_RESERVED: "true",
  };
  expect(manifest({ image: "mine:2" }, env).spec).toMatchObject({
    runtimeClassName: "gvisor",
    nodeSelector: { pool: "sandboxes", disk: "ssd" },
    imagePullSecrets: [{ name: "one" }, { name: "two" }],
    containers: [
      {
        image: "mine:2",
        imagePullPolicy: "Never",
        resources: { requests: { cpu: "4", memory: "1024Mi" } },
      },
    ],
  });
});

test.each([
  [{}, { PAWL_POD_IMAGE: "" }, 'Set PAWL_POD_IMAGE, or "image"'],
  [{}, { PAWL_POD_CPUS: "500m" }, 'PAWL_POD_CPUS must be a number above 0, but is "500m"'],
  [{}, { PAWL_POD_NODE_SELECTOR: "pool" }, "PAWL_POD_NODE_SELECTOR must be like pool="],
  [{}, { PAWL_POD_RESERVED: "maybe" }, "PAWL_POD_RESERVED must be true or false"],
  [
    { mounts: [{ path: "corpus", source: "/corpus" }] },
    {},
    "cannot mount the problem's data corpus",
  ],
])("%j with %j is refused", (spec, env, message) => {
  expect(() => manifest(spec, env)).toThrow(message);
});

const container = (state, lastState) => ({ containerStatuses: [{ state, lastState }] });

test.each([
  ["waiting", "Pending", {}],
  [
    "waiting",
    "Unschedulable: no room",
    { conditions: [{ status: "False", reason: "Unschedulable", message: "no room" }] },
  ],
  ["waiting", "ErrImagePull", container({ waiting: { reason: "ErrImagePull" } })],
  ["waiting", "OOMKilled", container({ terminated: { reason: "OOMKilled" } })],
  ["lost", "ImagePullBackOff", container({ waiting: { reason: "ImagePullBackOff" } })],
  [
    "lost",
    "StartError: no sh",
    container({ waiting: {} }, { terminated: { reason: "StartError", message: "no sh" } }),
  ],
  ["lost", "Evicted", { phase: "Failed", reason: "Evicted" }],
])("a pod is %s: %s", (kind, reason, status) => {
  expect(readPodState({ status })).toEqual({ kind, reason });
});
