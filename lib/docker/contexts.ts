import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { decodeText } from "../util/decode-text";

export type Env = Readonly<Record<string, string | undefined>>;

export interface Tls {
  /** The folder of ca.pem, cert.pem and key.pem. Each may be absent. */
  certPath: string;
  verify: boolean;
}

export interface DockerContext {
  name: string;
  url: string;
  tls?: Tls;
}

const configSchema = z.object({ currentContext: z.string() });
const metaSchema = z.object({
  Name: z.string().min(1),
  Endpoints: z.object({ docker: z.object({ Host: z.string().min(1), SkipTLSVerify: z.boolean().nullish() }) }),
});

export function dockerConfigDir(env: Env): string {
  return env.DOCKER_CONFIG || join(env.HOME || homedir(), ".docker");
}

/** The context that the Docker CLI would use, or null for its built-in `default`. */
export function currentContextName(env: Env): string | null {
  const name = env.DOCKER_CONTEXT || readJson(join(dockerConfigDir(env), "config.json"), configSchema)?.currentContext;
  return name && name !== "default" ? name : null;
}

/** The Docker CLI's contexts, by name. One that is damaged is left out, so that it cannot hide the others. */
export function readContexts(env: Env): DockerContext[] {
  const store = join(dockerConfigDir(env), "contexts");
  const contexts = listFolder(join(store, "meta")).flatMap((hash): DockerContext[] => {
    const meta = readJson(join(store, "meta", hash, "meta.json"), metaSchema);
    if (!meta) return [];
    const { Host, SkipTLSVerify } = meta.Endpoints.docker;
    const certPath = join(store, "tls", hash, "docker");
    const secured = SkipTLSVerify || existsSync(certPath);
    return [{ name: meta.Name, url: Host, ...(secured && { tls: { certPath, verify: !SkipTLSVerify } }) }];
  });
  return contexts.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function listFolder(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

export function readJson<T>(path: string, schema: z.ZodType<T>): T | null {
  try {
    return schema.parse(JSON.parse(decodeText(readFileSync(path), path)));
  } catch {
    return null;
  }
}
