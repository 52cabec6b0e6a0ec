import {
  capacityOf,
  formatBytes,
  LimitproofError,
  plural,
  type Caller,
  type ExecutionSummary,
  type Language,
  type ParsedRequest,
} from "../contract";
import type { EngineConnection } from "../monitor/engine-connection";
import type { PolicyDecision } from "../policy/apply-policy";
import { blankExecution } from "../store/blank-execution";
import { sha256 } from "../util/sha256";
import { inPages } from "./folder/room";
import type { ImageRequest } from "./image-finder";
import type { RequestInput } from "./request-input";
import { fileInfo, type SandboxFile } from "./sandbox-file";

/** A request that policy has allowed, in the form in which it is run. */
export interface PreparedRequest {
  language: Language;
  env: Record<string, string>;
  /** Whether the request itself set the size of the working folder. */
  sizesFolder: boolean;
  input: RequestInput;
  image: ImageRequest;
  execution: ExecutionSummary;
}

const invalid = (message: string): LimitproofError => new LimitproofError("invalid-request", message);

/** The same path, or one that would have to be the other's folder. */
function pathsClash(a: string, b: string): boolean {
  return `${a}/`.startsWith(`${b}/`) || b.startsWith(`${a}/`);
}

function decodeFiles({ files }: ParsedRequest): SandboxFile[] {
  return files.map(({ path, content, encoding }, index) => {
    const clash = files.slice(0, index).find((other) => pathsClash(path, other.path));
    if (clash)
      throw invalid(
        `files.${index}.path: clashes with ${JSON.stringify(clash.path)}; give each file a path of its own`,
      );
    return { path, content: Buffer.from(content, encoding) };
  });
}

/** Why these sizes cannot be delivered, or null. */
function scratchShortage(sizes: readonly number[], tmpfs: number | null): string | null {
  const needed = sizes.reduce((sum, size) => sum + inPages(size), 0);
  if (tmpfs === null || needed <= tmpfs) return null;
  return `${formatBytes(needed)} of code and files do not fit the sandbox's ${formatBytes(tmpfs)}; send less, or raise limits.tmpfs`;
}

/** All of a prepared request but its input, which is put aside only once the request has a place in the queue. */
export function prepareRequest(
  request: ParsedRequest,
  decision: PolicyDecision,
  caller: Caller,
  { name, hosts, engine: { facts } }: EngineConnection,
): Omit<PreparedRequest, "input"> & { files: SandboxFile[] } {
  const { limits, required, runtime, timeoutMs, maxOutputBytes, profile } = decision;
  const { code, command, language } = request;
  const files = decodeFiles(request);
  const shortage = scratchShortage(
    [Buffer.byteLength(code ?? ""), ...files.map(({ content }) => content.length)],
    // A workspace gets the room that it needs.
    request.workspace === undefined ? limits.tmpfs : null,
  );
  if (shortage) throw invalid(`${files.length > 0 ? "files" : "code"}: ${shortage}`);
  const cpus = capacityOf({ hosts, facts }, "cpus") ?? Infinity;
  if (limits.cpu !== null && limits.cpu > cpus) {
    throw invalid(`limits.cpu: engine ${name} has ${plural(cpus, "core")}; ask for ${cpus} or less`);
  }

  const execution: ExecutionSummary = {
    ...blankExecution("managed", {
      language: code === undefined ? null : language,
      command: typeof command === "string" ? ["sh", "-c", command.replaceAll("\r\n", "\n")] : (command ?? null),
      env: Object.keys(request.env),
      files: files.map(fileInfo),
      workspace: request.workspace ?? null,
      image: request.image ?? profile.images[language],
      engine: name,
      profile: profile.name,
      runtime,
      limits,
      required,
      timeoutMs,
      maxOutputBytes,
      allowUnenforced: [...new Set(request.allowUnenforced)],
      labels: request.labels,
    }),
    caller: caller.name,
    codeSha256: code === undefined ? null : sha256(code),
    repl: request.repl === undefined ? null : { name: request.repl, step: 0, stateKept: false, lostBecause: null },
    engineFacts: facts,
  };
  return {
    language,
    env: request.env,
    sizesFolder: request.limits.tmpfs !== undefined,
    files,
    image: { name: execution.request.image, byDefault: request.image === undefined },
    execution,
  };
}
