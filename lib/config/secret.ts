import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { messageOf } from "../contract";
import { decodeText } from "../util/decode-text";
import { SettingError, type SettingPath } from "./setting-error";

const text = z.string().min(1, "is empty");

export const secret = z.union([text, z.strictObject({ env: text }), z.strictObject({ file: text })], {
  error: "must be text, {env: NAME} or {file: PATH}",
});

/** What a relative path and a variable's name refer to. */
export interface SecretContext {
  folder: string;
  env: Record<string, string | undefined>;
}

export function readSecret(source: z.infer<typeof secret>, at: SettingPath, { folder, env }: SecretContext): string {
  if (typeof source === "string") {
    if (/^\$\{\w+\}$/.test(source)) throw new SettingError(at, "variables are not expanded; write {env: NAME}");
    return source;
  }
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
