import { z } from "zod";
import { causeSchema, fixSchema } from "./cause";
import { limitNameSchema } from "./limits";

const cgroupVersionSchema = z.union([z.literal(1), z.literal(2)]);

export const engineFactsSchema = z
  .object({
    product: z.enum(["docker", "podman"]),
    version: z.string(),
    apiVersion: z.string().describe("The version that was negotiated"),
    rootless: z.boolean(),
    cgroupVersion: cgroupVersionSchema,
    cgroupDriver: z.string(),
    seccomp: z.enum(["filtered", "unconfined", "unsupported"]).describe("What a container gets by default"),
    noNewPrivileges: z.boolean().optional().describe("Whether a container gets that option by default"),
    hostName: z.string(),
    operatingSystem: z.string(),
    kernelVersion: z.string(),
    cpus: z.number(),
    memoryBytes: z.number(),
    runtimes: z.array(z.string()),
    defaultRuntime: z.string(),
    warnings: z.array(z.string()),
  })
  .meta({ id: "EngineFacts" });
export type EngineFacts = z.infer<typeof engineFactsSchema>;

/** Cgroup controllers by their v2 names, and two more kernel features that a limit can lack. */
export const controllerNameSchema = z.enum(["cpu", "cpuset", "io", "memory", "pids", "swap", "seccomp"]);
export type ControllerName = z.infer<typeof controllerNameSchema>;

/** Every cause that a diagnosis gives. Programs match on these, and docs/hosts.md has a section for each. */
export const HOST_CAUSES = [
  "not-delegated",
  "delegation-pending",
  "daemon-not-restarted",
  "delegation-removed",
  "cpuset-needs-cpu",
  "no-cgroup-driver",
  "no-user-session",
  "disabled-at-boot",
  "absent-from-kernel",
  "not-mounted",
  "not-mounted-for-daemon",
  "held-by-cgroup-v1",
  "withheld-by-outer-host",
  "no-swap-accounting",
  "seccomp-off-by-default",
  "seccomp-unsupported",
  "engine-reports-missing",
  "host-not-readable",
] as const;

/** Whether the fault is the host's, and so is the same for every container on it. */
export function isHostCause(cause: { code: string } | null): boolean {
  return HOST_CAUSES.some((code) => code === cause?.code);
}

export const controllerSchema = z
  .object({
    name: controllerNameSchema,
    status: z.enum(["available", "missing", "restart-needed", "unknown"]),
    lostAt: z.string().nullable().describe("The name of the first level of the chain that lacks it"),
    limits: z.array(limitNameSchema).describe("The limits that depend on it"),
    engineSays: z.string().nullable().describe("The engine's own, often misleading, words for this fault"),
    cause: causeSchema.nullable(),
    fix: fixSchema.nullable(),
  })
  .meta({ id: "Controller" });
export type Controller = z.infer<typeof controllerSchema>;

/** The facts that belong to a host, and not to the engine as a whole. */
const machineSchema = engineFactsSchema.pick({
  cgroupVersion: true,
  operatingSystem: true,
  kernelVersion: true,
  cpus: true,
  memoryBytes: true,
});
type Machine = z.infer<typeof machineSchema>;

export const hostSchema = z
  .object({
    name: z.string(),
    ...machineSchema.shape,
    readFrom: z.enum(["host", "inside", "engine"]).describe("`engine`: no kernel file was read, only its own account"),
    checkedAt: z.string(),
    chain: z.array(z.object({ name: z.string(), path: z.string(), controllers: z.array(z.string()).nullable() })),
    controllers: z.array(controllerSchema),
    swapBytes: z.number().nullable(),
    disks: z.array(z.string()).describe("Whole block devices, which a disk throughput limit is set on"),
  })
  .meta({ id: "Host" });
export type Host = z.infer<typeof hostSchema>;

export function machineOf({ cgroupVersion, operatingSystem, kernelVersion, cpus, memoryBytes }: Machine): Machine {
  return { cgroupVersion, operatingSystem, kernelVersion, cpus, memoryBytes };
}

/** An engine's facts as they are on one of its hosts. */
export function factsOn(facts: EngineFacts, host: Host): EngineFacts {
  return { ...facts, ...machineOf(host), hostName: host.name };
}

/** The host of that name, or all of them where none has it, as after a host was renamed. */
export function hostsFor(hosts: Host[], name: string | null): Host[] {
  const named = hosts.filter((host) => host.name === name);
  return named.length > 0 ? named : hosts;
}

export const engineSchema = z
  .object({
    name: z.string(),
    aliases: z.array(z.string()).describe("The names of other addresses that lead to the same daemon"),
    url: z.string(),
    origin: z.enum(["flag", "config", "DOCKER_HOST", "context", "socket"]),
    isDefault: z.boolean(),
    reachable: z.boolean(),
    since: z.string().describe("When it became reachable, or stopped being so"),
    rootless: z.boolean().nullable(),
    cause: causeSchema.nullable().describe("Why it does not answer"),
    fix: fixSchema.nullable(),
    facts: engineFactsSchema.nullable(),
    hosts: z.array(hostSchema),
    idleSandboxes: z.number().describe("Warm sandboxes that wait for code"),
  })
  .meta({ id: "Engine" });
export type EngineView = z.infer<typeof engineSchema>;

/** The most that one container could be given. An engine that is down has no hosts, so its last facts stand in. */
export function capacityOf(
  engine: Pick<EngineView, "hosts" | "facts"> | undefined,
  of: "cpus" | "memoryBytes",
): number | undefined {
  return engine?.hosts.length ? Math.max(...engine.hosts.map((host) => host[of])) : engine?.facts?.[of];
}
