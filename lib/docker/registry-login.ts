import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { z } from "zod";
import { dockerConfigDir, readJson, type Env } from "./contexts";

/** What an engine takes as a registry's credentials. */
export interface RegistryLogin {
  serveraddress: string;
  username?: string;
  password?: string;
  identitytoken?: string;
}

export const DOCKER_HUB = "docker.io";
/** The name under which `docker login` keeps Docker Hub's credentials. */
const HUB_ADDRESS = "https://index.docker.io/v1/";
/** A helper's user name for a secret that is a token. */
const TOKEN_USER = "<token>";
const NOT_FOUND = "credentials not found";
/** A helper may be waiting for a keychain that nobody will unlock. */
const HELPER_MS = 15_000;

const configSchema = z.object({
  auths: z
    .record(z.string(), z.object({ auth: z.string().optional(), identitytoken: z.string().optional() }))
    .nullish(),
  credHelpers: z.record(z.string(), z.string()).nullish(),
  credsStore: z.string().nullish(),
});
const helperSchema = z.object({ Username: z.string(), Secret: z.string() });

/** The first part of an image's name is a registry only if it looks like a host. */
export function registryOf(image: string): string {
  const [first = "", ...rest] = image.split("/");
  const isHost = rest.length > 0 && (/[.:A-Z]/.test(first) || first === "localhost");
  return isHost && first !== "index.docker.io" ? first : DOCKER_HUB;
}

const hostOf = (address: string): string => address.replace(/^https?:\/\//, "").replace(/\/.*/, "");

/** What `docker login` has stored for an image's registry, found as the Docker CLI finds it. Throws if a helper fails. */
export async function loginFor(image: string, env: Env = process.env): Promise<RegistryLogin | null> {
  const registry = registryOf(image);
  const serveraddress = registry === DOCKER_HUB ? HUB_ADDRESS : registry;
  const config = readJson(join(dockerConfigDir(env), "config.json"), configSchema);
  const helper = config?.credHelpers?.[serveraddress] ?? config?.credsStore;
  if (helper) return askHelper(`docker-credential-${helper}`, serveraddress, env);

  const auths = config?.auths ?? {};
  const key = Object.keys(auths).find((address) => hostOf(address) === hostOf(serveraddress));
  const { auth = "", identitytoken } = auths[serveraddress] ?? auths[key ?? ""] ?? {};
  const [, username, password] = /^([^:]*):(.*)$/s.exec(Buffer.from(auth, "base64").toString()) ?? [];
  return username || identitytoken ? { serveraddress, username, password, identitytoken } : null;
}

async function askHelper(program: string, serveraddress: string, env: Env): Promise<RegistryLogin | null> {
  const asked = promisify(execFile)(program, ["get"], { env: env as NodeJS.ProcessEnv, timeout: HELPER_MS });
  asked.child.stdin?.on("error", () => {}).end(serveraddress);
  try {
    const { Username, Secret } = helperSchema.parse(JSON.parse((await asked).stdout));
    if (Secret === "") return null;
    return Username === TOKEN_USER
      ? { serveraddress, identitytoken: Secret }
      : { serveraddress, username: Username, password: Secret };
  } catch (error) {
    const { code, stdout } = error as { code?: unknown; stdout?: string };
    if (stdout?.includes(NOT_FOUND)) return null;
    // What a helper printed may hold a secret, so none of it is passed on.
    throw new Error(`${program} ${code === "ENOENT" ? "is not on the PATH" : "gave no credentials"}`);
  }
}
