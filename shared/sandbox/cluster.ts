/** The few calls that Pawl makes to Kubernetes, all on the pods of one namespace. */
import {
  ApiException,
  type ConfigurationOptions,
  CoreV1Api,
  KubeConfig,
  Observable,
  type V1Pod,
} from "@kubernetes/client-node";
import { errorMessage, InputError } from "../base/errors.ts";
import { type Execution, execute } from "./pod-exec.ts";

export interface Cluster {
  create(pod: V1Pod): Promise<void>;
  /** Undefined if there is no such pod. */
  get(name: string): Promise<V1Pod | undefined>;
  list(labels: Record<string, string>): Promise<V1Pod[]>;
  /** The pod is unlisted at once, and its node ends it within seconds. It may be gone already. */
  delete(name: string): Promise<void>;
  /** The script travels in a URL, which the cluster may log. */
  exec(name: string, script: string): Promise<Execution>;
}

/** The client sets no time limit of its own. */
const CALL_MS = 60_000;

const timed: ConfigurationOptions = {
  middlewareMergeStrategy: "append",
  middleware: [
    {
      pre(request) {
        request.setSignal(AbortSignal.timeout(CALL_MS));
        return new Observable(Promise.resolve(request));
      },
      post: (response) => new Observable(Promise.resolve(response)),
    },
  ],
};

/** Takes KUBECONFIG, else ~/.kube/config, else the service account of the pod that this runs in. */
export function connectCluster(chosenNamespace: string | undefined): Cluster {
  const config = loadConfig();
  const api = config.makeApiClient(CoreV1Api);
  const namespace =
    chosenNamespace ?? config.getContextObject(config.currentContext)?.namespace ?? "default";
  const fail =
    (verb: string) =>
    (error: unknown): never => {
      throw new Error(
        `cannot ${verb} pods in the namespace ${namespace}: ${describeApiError(error)}`,
      );
    };
  const unlessGone =
    (verb: string) =>
    (error: unknown): undefined =>
      error instanceof ApiException && error.code === 404 ? undefined : fail(verb)(error);
  return {
    async create(body) {
      await api.createNamespacedPod({ namespace, body }, timed).catch(fail("create"));
    },
    get: (name) => api.readNamespacedPod({ namespace, name }, timed).catch(unlessGone("get")),
    async list(labels) {
      const labelSelector = Object.entries(labels)
        .map((pair) => pair.join("="))
        .join(",");
      return (await api.listNamespacedPod({ namespace, labelSelector }, timed).catch(fail("list")))
        .items;
    },
    async delete(name) {
      await api
        .deleteNamespacedPod({ namespace, name, gracePeriodSeconds: 0 }, timed)
        .catch(unlessGone("delete"));
    },
    exec: (name, script) => execute(config, { namespace, name }, script).catch(fail("exec in")),
  };
}

function loadConfig(): KubeConfig {
  const config = new KubeConfig();
  const fix = "Set KUBECONFIG, or run Pawl in a pod that has a service account's token";
  try {
    config.loadFromDefault();
  } catch (error) {
    throw new InputError(
      `cannot read the Kubernetes configuration (${errorMessage(error)}). ${fix}`,
    );
  }
  // Finding nothing, the client makes up a context of this name, for port 8080 on this machine.
  if (config.currentContext === "loaded-context" || !config.getCurrentCluster())
    throw new InputError(`no Kubernetes cluster is configured. ${fix}`);
  return config;
}

/** The server's own words are in the body. A WebSocket's failure is an event, and no Error. */
function describeApiError(error: unknown): string {
  if (error instanceof ApiException) {
    try {
      return JSON.parse(error.body).message;
    } catch {
      return `status ${error.code}`;
    }
  }
  const { cause, error: inner } = Object(error);
  return errorMessage(cause ?? inner ?? error);
}
