import { lstatSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { checkInput, LimitproofError, messageOf } from "../contract";
import { DEFAULT_POLICY } from "../policy/policy";
import { decodeText } from "../util/decode-text";
import { buildConfig, type Config } from "./build-config";
import type { SecretContext } from "./build-webhooks";
import { configSchema } from "./config-schema";
import { SettingError } from "./setting-error";
import { YamlFile, type Mistake } from "./yaml-file";

const MAX_MISTAKES = 10;

/** A section whose entries are all commented out is as good as absent, unless that would allow every image. */
const mayBeBlank = (key: string): boolean => key !== "allowedImages" && Object.hasOwn(configSchema.shape, key);

function interpret(yaml: YamlFile, context: SecretContext): Config | Mistake[] {
  const read = yaml.read(mayBeBlank);
  if ("mistakes" in read) return read.mistakes;
  if (typeof read.content !== "object" || Array.isArray(read.content)) {
    return [{ line: 1, message: 'must hold settings, each as "name: value"' }];
  }
  const checked = checkInput(configSchema, read.content);
  // Quotes make text of a number, which is a mistake only where the setting takes no text.
  if ("problems" in checked && checked.problems.filter(({ path }) => yaml.unquote(path)).length > 0) {
    return interpret(yaml, context);
  }
  if ("problems" in checked) return checked.problems.map(({ path, message }) => ({ line: yaml.lineOf(path), message }));
  try {
    return buildConfig(checked.value, context);
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    return [{ line: yaml.lineOf(error.path), message: error.message }];
  }
}

/** Throws one line a mistake, as "FILE:LINE: KEY: what is wrong; how to mend it". */
export function parseConfig(bytes: Buffer, file: string, env: SecretContext["env"] = process.env): Config {
  const result = interpret(new YamlFile(decodeText(bytes, file)), { folder: dirname(resolve(file)), env });
  if (!Array.isArray(result)) return result;
  const mistakes = result.sort((a, b) => a.line - b.line).slice(0, MAX_MISTAKES);
  throw new LimitproofError(
    "invalid-request",
    mistakes.map(({ line, message }) => `${file}:${line}: ${message}`).join("\n"),
  );
}

/** The file that was named, or else the data folder's own, if it has one. */
export function findConfig(named: string | undefined, dataDir: string): string | undefined {
  if (named) return named;
  const own = resolve(dataDir, "limitproof.yaml");
  try {
    // A link that leads nowhere still counts, so that it is an error and not a server with no policy.
    return lstatSync(own) && own;
  } catch {
    return undefined;
  }
}

/** The defaults when there is no file. */
export function loadConfig(file: string | undefined): Config {
  if (file === undefined) return { engines: [], policy: DEFAULT_POLICY };
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new LimitproofError("invalid-request", `--config: cannot read ${file}: ${messageOf(error)}`);
  }
  return parseConfig(bytes, file);
}
