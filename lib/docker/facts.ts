import { z } from "zod";
import type { EngineFacts } from "../contract";

/** The API that limitproof is written against, and the oldest that has all it needs (Docker 19.03). */
const PREFERRED_API = "1.45";
const OLDEST_API = "1.40";

const text = z.string().catch("");
const texts = z.array(z.string()).catch([]);
const apiVersion = z.string().regex(/^\d+\.\d+$/);

const versionSchema = z.object({
  Version: text,
  ApiVersion: apiVersion,
  MinAPIVersion: apiVersion.catch(OLDEST_API),
  Os: text,
  Components: z.array(z.object({ Name: text })).catch([]),
});
export type EngineVersion = z.infer<typeof versionSchema>;

const infoSchema = z.object({
  Name: text,
  OperatingSystem: text,
  KernelVersion: text,
  NCPU: z.number(),
  MemTotal: z.number(),
  CgroupVersion: text,
  CgroupDriver: text,
  Rootless: z.boolean().catch(false),
  SecurityOptions: texts,
  Runtimes: z.record(z.string(), z.unknown()).catch({}),
  DefaultRuntime: text,
  Warnings: texts,
});

function refusal(code: "NOT_AN_ENGINE" | "UNSUPPORTED", message: string): Error {
  return Object.assign(new Error(message), { code });
}

export function parseVersion(reply: unknown): EngineVersion {
  const version = versionSchema.safeParse(reply).data;
  if (!version) throw refusal("NOT_AN_ENGINE", "its reply to /version is not an engine's");
  if (version.Os === "windows") throw refusal("UNSUPPORTED", "it runs Windows containers, which have no cgroups");
  return version;
}

/** No one version suits every engine: Docker 20.10 stops at 1.41, and Docker 29.0 starts at 1.44. */
export function negotiateApi({ ApiVersion, MinAPIVersion }: EngineVersion): string {
  const older = (a: string, b: string): boolean => a.localeCompare(b, "en", { numeric: true }) < 0;
  if (older(ApiVersion, OLDEST_API))
    throw refusal("UNSUPPORTED", `its API, ${ApiVersion}, is older than ${OLDEST_API}`);
  if (older(ApiVersion, PREFERRED_API)) return ApiVersion;
  return older(PREFERRED_API, MinAPIVersion) ? MinAPIVersion : PREFERRED_API;
}

export function parseDataRoot(reply: unknown): string {
  return z.object({ DockerRootDir: text }).parse(reply).DockerRootDir;
}

export function parseFacts(version: EngineVersion, reply: unknown): EngineFacts {
  const info = infoSchema.safeParse(reply).data;
  if (!info) throw refusal("NOT_AN_ENGINE", "its reply to /info is not an engine's");
  const option = (name: string): string[] | undefined =>
    info.SecurityOptions.map((each) => each.split(",")).find((fields) => fields[0] === `name=${name}`);
  // The entry is there even when the default is no filter at all.
  const seccomp = option("seccomp");
  return {
    product: version.Components.some(({ Name }) => Name.includes("Podman")) ? "podman" : "docker",
    version: version.Version,
    apiVersion: negotiateApi(version),
    rootless: info.Rootless || option("rootless") !== undefined,
    cgroupVersion: info.CgroupVersion.endsWith("2") ? 2 : 1,
    cgroupDriver: info.CgroupDriver,
    seccomp: !seccomp ? "unsupported" : seccomp.includes("profile=unconfined") ? "unconfined" : "filtered",
    noNewPrivileges: option("no-new-privileges") !== undefined,
    hostName: info.Name,
    operatingSystem: info.OperatingSystem,
    kernelVersion: info.KernelVersion,
    cpus: info.NCPU,
    memoryBytes: info.MemTotal,
    runtimes: Object.keys(info.Runtimes).sort(),
    defaultRuntime: info.DefaultRuntime,
    warnings: info.Warnings,
  };
}
