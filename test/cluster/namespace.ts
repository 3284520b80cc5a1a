/** A namespace for one test file, in which Pawl has the rights that the docs list and no others. */
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CoreV1Api, KubeConfig, RbacAuthorizationV1Api } from "@kubernetes/client-node";
import { afterAll, beforeAll, vi } from "vitest";
import { whyNot } from "../../shared/sandbox/choose.ts";

const rules = [
  { apiGroups: [""], resources: ["pods"], verbs: ["create", "get", "list", "delete"] },
  { apiGroups: [""], resources: ["pods/exec"], verbs: ["get", "create"] },
];

export function freshNamespace() {
  const config = new KubeConfig();
  config.loadFromFile(process.env.KUBECONFIG);
  const admin = config.makeApiClient(CoreV1Api);
  const rbac = config.makeApiClient(RbacAuthorizationV1Api);
  const namespace = `pawl-test-${randomUUID().slice(0, 8)}`;
  const dir = mkdtempSync(join(tmpdir(), "pawl-test-"));

  beforeAll(async () => {
    // The API server then refuses any pod that falls short of its strictest standard.
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await admin.createNamespace({ body: { metadata: { name: namespace, labels } } });
    const metadata = { name: "pawl" };
    await admin.createNamespacedServiceAccount({ namespace, body: { metadata } });
    await rbac.createNamespacedRole({ namespace, body: { metadata, rules } });
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "Role", ...metadata };
    const subjects = [{ kind: "ServiceAccount", namespace, ...metadata }];
    await rbac.createNamespacedRoleBinding({ namespace, body: { metadata, roleRef, subjects } });
    const { status } = await admin.createNamespacedServiceAccountToken({
      ...metadata,
      namespace,
      body: { spec: { audiences: [] } },
    });

    const limited = new KubeConfig();
    const cluster = config.getCurrentCluster();
    limited.loadFromOptions({
      clusters: [cluster],
      users: [{ name: "pawl", token: status.token }],
      contexts: [{ name: "test", cluster: cluster.name, user: "pawl", namespace }],
      currentContext: "test",
    });
    process.env.KUBECONFIG = join(dir, "kubeconfig");
    writeFileSync(process.env.KUBECONFIG, limited.exportConfig());
    await vi.waitFor(
      async () => {
        await admin.readNamespacedServiceAccount({ namespace, name: "default" });
        const obstacle = await whyNot("pod");
        if (obstacle) throw new Error(obstacle);
      },
      { timeout: 60_000, interval: 100 },
    );
  });

  afterAll(async () => {
    rmSync(dir, { recursive: true });
    await admin.deleteNamespace({ name: namespace });
  });

  return {
    admin,
    namespace,
    pods: async () => (await admin.listNamespacedPod({ namespace })).items,
  };
}
