import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Webhook as Signer } from "standardwebhooks";
import { messageOf } from "../contract";
import type { Webhook } from "../policy/policy";
import { decodeText } from "../util/decode-text";
import type { SecretSource, Settings } from "./config-schema";
import { refuseRepeatedNames, SettingError, type SettingPath } from "./setting-error";

/** What a relative path and a variable's name refer to. */
export interface SecretContext {
  folder: string;
  env: Record<string, string | undefined>;
}

function readSecret(source: SecretSource, at: SettingPath, { folder, env }: SecretContext): string {
  if (typeof source === "string") return source;
  let value: string | undefined;
  try {
    value = (
      "env" in source ? env[source.env] : decodeText(readFileSync(resolve(folder, source.file)), source.file)
    )?.trim();
  } catch (error) {
    throw new SettingError(at, `cannot be read: ${messageOf(error)}`);
  }
  if (value) return value;
  throw new SettingError(at, "env" in source ? `the variable ${source.env} is not set` : `${source.file} is empty`);
}

/** Standard Webhooks libraries decode every secret as base64, so one that is plain text would verify in none of them. */
function isStandardSecret(secret: string): boolean {
  try {
    return secret.startsWith("whsec_") && Boolean(new Signer(secret));
  } catch {
    return false;
  }
}

/** No message here repeats a URL, as its path is often the secret. */
export function buildWebhooks(written: NonNullable<Settings["webhooks"]>, context: SecretContext): Webhook[] {
  refuseRepeatedNames("webhooks", written);
  return written.map((hook, index) => {
    const at = ["webhooks", index];
    const url = URL.parse(readSecret(hook.url, [...at, "url"], context));
    if (!url || !["http:", "https:"].includes(url.protocol)) {
      throw new SettingError([...at, "url"], "must be a URL that starts with https:// or http://");
    }
    const secret = hook.secret === undefined ? null : readSecret(hook.secret, [...at, "secret"], context);
    if (secret !== null && /^\$\{\w+\}$/.test(secret)) {
      throw new SettingError([...at, "secret"], "variables are not expanded; write {env: NAME}");
    }
    if (secret !== null && !isStandardSecret(secret)) {
      throw new SettingError(
        [...at, "secret"],
        `must be whsec_ and then the key in base64. To keep signing with a plain secret, use the output of: echo "whsec_$(printf %s 'SECRET' | openssl base64 -A)"`,
      );
    }
    return { name: hook.name, url: url.href, secret };
  });
}
