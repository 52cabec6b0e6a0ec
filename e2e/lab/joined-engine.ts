import { PassThrough } from "node:stream";
import type { Host } from "../../lib/contract";
import type { ContainerEvent, ContainerRecord } from "../../lib/engine/container";
import type { Engine, EngineEndpoint } from "../../lib/engine/engine";

/** A daemon, and what is claimed of the host that it plays. Lab daemons all share one machine. */
export type Member = { endpoint: EngineEndpoint } & Pick<Host, "name" | "cpus">;

/** One engine whose hosts are real daemons. It starts a sandbox on the first, unless the spec names another. */
export function joinedEndpoint(members: [Member, ...Member[]]): EngineEndpoint {
  return {
    ...members[0].endpoint,
    connect: async (maker) =>
      join(await Promise.all(members.map(async (each) => ({ ...each, engine: await each.endpoint.connect(maker) })))),
  };
}

function join(members: (Member & { engine: Engine })[]): Engine {
  const first = members[0]!.engine;
  const on = (host: string) => members.find(({ name }) => name === host)!.engine;
  const hostOf = new Map<string, string>();
  const of = (containerId: string) => on(hostOf.get(containerId)!);
  const fromAll = async <T>(ask: (engine: Engine, member: Member) => Promise<T[]>) =>
    (await Promise.all(members.map((member) => ask(member.engine, member)))).flat() as T[];
  const placed = (record: ContainerRecord | null, host: string) => {
    if (record) hostOf.set(record.id, host);
    return record && { ...record, host };
  };

  return {
    facts: first.facts,
    hasCgroups: first.hasCgroups,
    hasSlowStats: first.hasSlowStats,
    ping: (timeoutMs) => first.ping(timeoutMs),
    close: () => members.forEach(({ engine }) => engine.close()),
    isSameAs: async () => false,
    readHosts: () => fromAll(async (engine, { name, cpus }) => [{ ...(await engine.readHosts())[0]!, name, cpus }]),
    evidenceOn: (host) => on(host.name).evidenceOn(host),
    probeDefaults: () => first.probeDefaults(),
    async watch(signal) {
      const all = new PassThrough({ objectMode: true });
      const pass = async (events: AsyncIterable<ContainerEvent>, host: string) => {
        for await (const event of events) all.write(event.type === "started" ? { ...event, host } : event);
      };
      for (const { engine, name } of members) pass(await engine.watch(signal), name).catch(() => all.end());
      return all;
    },
    listRunning: () => fromAll((engine) => engine.listRunning()),
    listStopped: () => fromAll((engine) => engine.listStopped()),
    listOwn: () => fromAll((engine) => engine.listOwn()),
    sandboxIdOf: (id) => first.sandboxIdOf(id),
    describe: async (id) =>
      (await fromAll(async (engine, { name }) => [placed(await engine.describe(id), name)])).find(Boolean) ?? null,
    openKernel: (record, pid) => on(record.host).openKernel(record, pid),
    hasEndedUnheard: (record) => on(record.host).hasEndedUnheard(record),
    stats: (id, signal) => of(id).stats(id, signal),
    followOutput: (record, ...rest) => on(record.host).followOutput(record, ...rest),
    readLog: (record, ...rest) => on(record.host).readLog(record, ...rest),
    exec: (id, argv) => of(id).exec(id, argv),
    resize: (id, ...rest) => of(id).resize(id, ...rest),
    stop: (id) => of(id).stop(id),
    remove: (id) => of(id).remove(id),
    listImages: () => first.listImages(),
    findImage: async (name) => {
      const image = await first.findImage(name);
      return image && { ...image, id: name };
    },
    pullImage: (...all) => first.pullImage(...all),
    pullRemedy: (...all) => first.pullRemedy(...all),
    startSandbox(spec, greet) {
      const host = spec.host ?? members[0]!.name;
      return on(host).startSandbox(spec, (started) =>
        greet({ ...started, record: started.record.then((record) => placed(record, host)) }),
      );
    },
  };
}
