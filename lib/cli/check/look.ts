import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import {
  LimitproofError,
  serviceId,
  type Attention,
  type LimitName,
  type ServiceName,
  type Verdict,
} from "../../contract";
import type { ContainerRecord } from "../../engine/container";
import type { EngineConnection } from "../../monitor/engine-connection";
import { serviceOf } from "../../monitor/service-name";
import { Verifier } from "../../monitor/verifier";
import { containerMatches } from "../../policy/container-match";
import type { ContainerIdentity } from "../../policy/policy";
import type { App } from "../../server/app";
import { SETTLE_MS } from "../../services/attention";
import { failuresOf, type Failure, type Seen } from "./judge-container";

const READ_AT_ONCE = 8;

export interface CheckOptions {
  /** A container must have all of these, as with Docker's own filter. */
  labels: string[];
  /** And, if there are any, one of these names. */
  names: string[];
  required: LimitName[];
  forMs: number;
}

export interface Checked extends Pick<Seen, "state"> {
  name: string;
  engine: string;
  service: ServiceName;
  /** The limits that the kernel was seen to hold. */
  enforced: LimitName[];
  failures: Failure[];
}

interface Match {
  connection: EngineConnection;
  record: ContainerRecord;
  identity: ContainerIdentity;
}

async function matching(connections: EngineConnection[], { labels, names }: CheckOptions): Promise<Match[]> {
  const rules = [...labels.map((label) => ({ label: [label] })), ...(names.length > 0 ? [{ name: names }] : [])];
  const found = connections.map(async (connection) => {
    const { engine, name, aliases } = connection;
    // A container that restarts can be missing from two lists that are taken one after the other, and not from three.
    const [before, stopped, after] = [
      await engine.listRunning(),
      await engine.listStopped(),
      await engine.listRunning(),
    ];
    const ids = new Set([...before, ...stopped.map(({ containerId }) => containerId), ...after]);
    const records = await new PQueue({ concurrency: READ_AT_ONCE }).addAll(
      [...ids].map((id) => () => engine.describe(id)),
    );
    return records.flatMap((record) => {
      if (!record || record.maker) return [];
      const identity = { ...record, engine: name, engineAliases: aliases };
      return rules.every((rule) => containerMatches(rule, identity)) ? { connection, record, identity } : [];
    });
  });
  return (await Promise.all(found)).flat();
}

function recordedVerdicts({ policy }: App, { connection, record, identity }: Match): Verdict[] {
  const limits = policy.expectedLimits(identity);
  const verifier = new Verifier(connection, record.host, limits && { by: "expectation", limits });
  verifier.set("record", record.evidence);
  verifier.setUnavailable("ended-early");
  return verifier.verdicts();
}

/** Watches the containers that match for a time, and judges each by all that was seen of it. */
export async function look(app: App, options: CheckOptions): Promise<Checked[]> {
  const { fleet, serviceTracker, sandboxes } = app;
  await fleet.settled();
  const connections = fleet.list().map((link) => link.require());
  if (connections.length === 0)
    throw new LimitproofError("engine-unreachable", "No engine was found. See why with: limitproof doctor");

  const seen = new Map<string, Map<Attention["kind"], Attention>>();
  const note = (): void => {
    for (const service of serviceTracker.list()) {
      const kinds = seen.get(serviceId(service)) ?? new Map<Attention["kind"], Attention>();
      for (const each of service.attention) seen.set(serviceId(service), kinds.set(each.kind, each));
    }
  };
  const first = await matching(connections, options);
  if (first.length === 0) return [];
  for (const { connection, record } of first) {
    if (!record.running && !sandboxes.through(connection).has(record.id))
      await serviceTracker.adopt(connection, record);
  }
  serviceTracker.on("changed", note);
  await sleep(options.forMs);
  const last = await matching(connections, options);
  // A crash in the last moments is not yet known to be one.
  const endedJustNow = ({ record }: Match): boolean =>
    !record.running && Date.now() - Date.parse(record.finishedAt ?? "") < SETTLE_MS;
  if (last.some(endedJustNow)) await sleep(SETTLE_MS);
  await serviceTracker.settled();
  note();
  if (connections.some(({ signal }) => signal.aborted)) {
    throw new LimitproofError(
      "engine-unreachable",
      "An engine stopped answering during the check. See why with: limitproof doctor",
    );
  }

  // One that was removed meanwhile is judged only for the attention that it left.
  const gone = first.filter(({ record }) => !last.some((each) => each.record.id === record.id));
  const checked = [...last, ...gone].map((match): Checked => {
    const { connection, record } = match;
    const service = serviceOf(record.name, record.labels);
    const id = serviceId({ engine: connection.name, ...service });
    const attention = [...(seen.get(id)?.values() ?? [])];
    // A service's attention is said once, on the first of its containers.
    seen.delete(id);
    const live = sandboxes.through(connection).get(record.id);
    const isFinished =
      gone.includes(match) ||
      (!record.running && record.finishedAt !== null && record.exitCode === 0 && !record.restart.waiting);
    const state = live ? "running" : isFinished ? "finished" : "stopped";
    const verdicts = live?.verdicts ?? recordedVerdicts(app, match);
    const enforced = live ? verdicts.flatMap(({ limit, status }) => (status === "enforced" ? limit : [])) : [];
    const failures = failuresOf({ state, verdicts, attention }, options.required);
    return { engine: connection.name, name: record.name, service, state, enforced, failures };
  });
  return checked.sort((a, b) => a.name.localeCompare(b.name));
}
