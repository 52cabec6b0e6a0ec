import {
  fix,
  HOST_CAUSES,
  hostsFor,
  type Alert,
  type Controller,
  type EngineView,
  type ExecutionSummary,
  type Host,
  type LimitName,
  type Verdict,
} from "../contract";

/** Something that is wrong now. Findings with one key have one cause, and make one alert. */
export interface Finding extends Omit<Alert, "id" | "since"> {
  key: string;
  /** What has to be mended, which decides how the alert is resolved. */
  subject: "connection" | "host" | "container" | "storage" | "service";
  /** The limits that this cause is known to take away, asked for or not. */
  explains: LimitName[];
}

export const controllersOf = (hosts: Host[]): Controller[] => hosts.flatMap((host) => host.controllers);
export const union = <T>(a: T[], b: T[]): T[] => [...new Set([...a, ...b])];
const isFaulty = ({ status }: Controller): boolean => status === "missing" || status === "restart-needed";

/** A host's fault is one cause, whether it shows in the diagnosis or in any number of containers. */
function hostFindings(
  { name: engine }: EngineView,
  hosts: Host[],
  matters: (controller: Controller) => boolean,
): Omit<Finding, "kind" | "example">[] {
  return hosts.flatMap(({ name: host, controllers }) => {
    const faults = controllers.filter(isFaulty);
    return faults.filter(matters).flatMap(({ limits, cause, fix }) => {
      if (!cause) return [];
      const explains = faults.filter((other) => other.cause?.code === cause.code).flatMap((other) => other.limits);
      return {
        key: `host/${engine}/${host}/${cause.code}`,
        subject: "host",
        engine,
        host,
        limits,
        explains,
        cause,
        fix,
      };
    });
  });
}

export function unreachableFinding({ name, cause, fix }: EngineView): Finding {
  return {
    key: `connection/${name}`,
    subject: "connection",
    kind: "engine-unreachable",
    engine: name,
    host: null,
    limits: [],
    explains: [],
    cause: cause ?? { code: "unreachable", message: "It does not answer." },
    fix,
    example: null,
  };
}

export const STORAGE_FULL: Finding = {
  key: "storage",
  subject: "storage",
  kind: "storage-full",
  engine: null,
  host: null,
  limits: [],
  explains: [],
  cause: { code: "storage-full", message: "New executions are refused, and what is observed cannot be stored." },
  fix: fix("Free some space on the disk of the data folder. limitproof then carries on by itself."),
  example: null,
};

/** A controller that was never there, such as cpuset on most rootless engines, matters only once it is asked for. */
export function lostControllers(engine: EngineView, seen: ReadonlySet<string>): Finding[] {
  const lost = hostFindings(engine, engine.hosts, ({ name }) => seen.has(name));
  return lost.map((found) => ({ ...found, kind: "controller-lost", example: null }));
}

/** The flagged limits that nobody chose to go without. */
export function failedVerdicts({ verdicts, request }: ExecutionSummary): Verdict[] {
  return verdicts.filter(({ flagged, limit }) => flagged && !request.allowUnenforced.includes(limit));
}

export function failedLimits(engine: EngineView, execution: ExecutionSummary): Finding[] {
  const { id: executionId, containerName, host, request } = execution;
  const shared = { kind: "limit-not-enforced", example: { executionId, containerName, image: request.image } } as const;
  const hosts = hostsFor(engine.hosts, host);

  return failedVerdicts(execution).flatMap(({ limit, cause, fix, summary }): Finding[] => {
    const ofHost = hostFindings(engine, hosts, ({ limits }) => limits.includes(limit))[0];
    if (ofHost) return [{ ...ofHost, ...shared }];
    // The host has been mended since this verdict, which is about to be taken again.
    if (HOST_CAUSES.some((code) => code === cause?.code)) return [];
    const code = cause?.code ?? "expectation-not-met";
    const message = cause && !summary.includes(cause.message) ? `${summary} ${cause.message}` : summary;
    // Names are often random, so containers of one image that fail in one way count as one cause.
    const key = `container/${engine.name}/${code}/${request.image}`;
    const found = { limits: [limit], explains: [limit], cause: { code, message }, fix };
    return [{ key, subject: "container", engine: engine.name, host, ...found, ...shared }];
  });
}

export function merged(findings: Finding[]): Map<string, Finding> {
  const byKey = new Map<string, Finding>();
  for (const finding of findings) {
    const first = byKey.get(finding.key) ?? finding;
    byKey.set(finding.key, {
      ...first,
      limits: union(first.limits, finding.limits),
      explains: union(first.explains, finding.explains),
    });
  }
  return byKey;
}
