import type { ServiceName } from "../contract";

/** What a Deployment, a DaemonSet, a Job or a StatefulSet puts after its own name to name a pod. Hashes have no vowels. */
const POD_SUFFIX = /(-[bcdfghj-np-tv-xz\d]{6,10})?-[bcdfghj-np-tv-xz24-9]{5}$|-\d+$/;

/** The service that a container is part of, by the labels of Compose, Swarm or Kubernetes. */
export function serviceOf(containerName: string, labels: Record<string, string>): ServiceName {
  const project = labels["com.docker.compose.project"] || labels["io.podman.compose.project"];
  const composed = labels["com.docker.compose.service"];
  // `compose run` makes a job from a service's definition, and how that ends says nothing of the service.
  const isJob = labels["com.docker.compose.oneoff"] === "True";
  if (project && composed) return { group: project, name: isJob ? containerName : composed };

  const stack = labels["com.docker.stack.namespace"] || null;
  const swarmed = labels["com.docker.swarm.service.name"];
  if (swarmed)
    return { group: stack, name: stack && swarmed.startsWith(`${stack}_`) ? swarmed.slice(stack.length + 1) : swarmed };

  const namespace = labels["io.kubernetes.pod.namespace"];
  const pod = labels["io.kubernetes.pod.name"];
  if (namespace && pod) return { group: namespace, name: pod.replace(POD_SUFFIX, "") || pod };
  return { group: null, name: containerName };
}
