import { Webhook as Signer } from "standardwebhooks";
import type { Webhook } from "../policy/policy";
import type { Settings } from "./config-schema";
import { readSecret, type SecretContext } from "./secret";
import { refuseRepeatedNames, SettingError } from "./setting-error";

export type { SecretContext };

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
    if (secret !== null && !isStandardSecret(secret)) {
      throw new SettingError(
        [...at, "secret"],
        `must be whsec_ and then the key in base64. To keep signing with a plain secret, use the output of: echo "whsec_$(printf %s 'SECRET' | openssl base64 -A)"`,
      );
    }
    return { name: hook.name, url: url.href, secret };
  });
}
