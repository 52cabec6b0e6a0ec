import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../contract";
import type { Webhook } from "../policy/policy";
import type { SecretSource, Settings } from "./config-schema";
import { decodeText } from "./decode-text";
import { refuseRepeatedNames, SettingError, type SettingPath } from "./setting-error";

/** What a relative path and a variable's name refer to. */
export interface Surroundings {
  folder: string;
  env: Record<string, string | undefined>;
}

function readSecret(source: SecretSource, at: SettingPath, { folder, env }: Surroundings): string {
  if (typeof source === "string") return source;
  let value: string | undefined;
  try {
    value = ("env" in source ? env[source.env] : decodeText(readFileSync(resolve(folder, source.file))))?.trim();
  } catch (error) {
    throw new SettingError(at, `cannot be read: ${messageOf(error)}`);
  }
  if (value) return value;
  throw new SettingError(at, "env" in source ? `the variable ${source.env} is not set` : `${source.file} is empty`);
}

/** No message here repeats a URL, as its path is often the secret. */
export function buildWebhooks(written: NonNullable<Settings["webhooks"]>, surroundings: Surroundings): Webhook[] {
  refuseRepeatedNames("webhooks", written);
  return written.map((hook, index) => {
    const at = ["webhooks", index];
    const url = URL.parse(readSecret(hook.url, [...at, "url"], surroundings));
    if (!url || !["http:", "https:"].includes(url.protocol)) {
      throw new SettingError([...at, "url"], "must be a URL that starts with https:// or http://");
    }
    const secret = hook.secret === undefined ? null : readSecret(hook.secret, [...at, "secret"], surroundings);
    if (secret !== null && /^\$\{\w+\}$/.test(secret)) {
      throw new SettingError([...at, "secret"], "variables are not expanded; write {env: NAME}");
    }
    return { name: hook.name, url: url.href, secret };
  });
}
