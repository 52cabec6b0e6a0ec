import {
  ATTENTION_KINDS,
  serviceId,
  type Attention,
  type EngineView,
  type Sandbox,
  type Service,
  type ServiceKey,
} from "@/lib/contract";

/** A running container, or a service that has none just now. */
export interface Row {
  /** The same through a restart or a redeploy, so that a service keeps its row. */
  id: string;
  name: string;
  image: string;
  engine: EngineView | undefined;
  sandbox: Sandbox | null;
  /** Null for a sandbox that limitproof started. */
  service: ServiceKey | null;
  /** Its service's, on the first of that service's rows. */
  attention: readonly Attention[];
  /** It stands under its project's header, so its name need not repeat the project. */
  underProject: boolean;
  showEngine: boolean;
}

const NATURAL = new Intl.Collator("en", { numeric: true });
const NONE: readonly Attention[] = [];

export const isFlagged = ({ sandbox }: Row): boolean => sandbox?.flagged ?? false;
export const needsLook = (row: Row): boolean => isFlagged(row) || row.attention.length > 0;

/** Lower is graver. */
export function gravity(row: Row): number {
  const [gravest] = row.attention;
  return isFlagged(row) ? -1 : gravest ? ATTENTION_KINDS.indexOf(gravest.kind) : ATTENTION_KINDS.length;
}

const section = ({ service }: Row): number => (service === null ? 0 : service.group === null ? 2 : 1);

/** Flags, then attention, then the newest code that was run, then services by name. Use plays no part, so that rows keep still. */
function inOrder(a: Row, b: Row): number {
  const byRank = gravity(a) - gravity(b) || section(a) - section(b);
  if (byRank !== 0) return byRank;
  if (!a.service || !b.service) return `${a.sandbox?.startedAt}${a.id}` < `${b.sandbox?.startedAt}${b.id}` ? 1 : -1;
  const [first, second] = [a.service.group ?? "", b.service.group ?? ""];
  return (
    (first === second ? 0 : NATURAL.compare(first, second)) ||
    NATURAL.compare(a.name, b.name) ||
    NATURAL.compare(a.id, b.id)
  );
}

export function rowsOf(
  sandboxes: Iterable<Sandbox>,
  services: ReadonlyMap<string, Service>,
  engines: readonly EngineView[],
  grouped: boolean,
): Row[] {
  const rows: Row[] = [];
  const add = (
    id: string,
    service: ServiceKey | null,
    of: Sandbox | Service,
    sandbox: Sandbox | null,
    attention = NONE,
  ): void => {
    const engine = engines.find(({ name }) => name === of.engine);
    const underProject = grouped && !sandbox?.flagged && attention.length === 0;
    const name = service?.name ?? of.name;
    rows.push({
      id,
      name,
      image: of.image,
      engine,
      sandbox,
      service,
      attention,
      underProject,
      showEngine: engines.length > 1,
    });
  };

  const replicas = new Map<string, Sandbox[]>();
  for (const sandbox of sandboxes) {
    const id = sandbox.service && serviceId({ ...sandbox.service, engine: sandbox.engine });
    if (id === null) add(sandbox.id, null, sandbox, sandbox);
    else if (!replicas.get(id)?.push(sandbox)) replicas.set(id, [sandbox]);
  }
  for (const [id, members] of replicas) {
    members.sort((a, b) => NATURAL.compare(a.name, b.name));
    members.forEach((sandbox, index) => {
      const key = sandbox.service && { ...sandbox.service, engine: sandbox.engine };
      add(`${id}${index}`, key, sandbox, sandbox, index === 0 ? services.get(id)?.attention : NONE);
    });
  }
  for (const [id, service] of services) if (!replicas.has(id)) add(`${id}0`, service, service, null, service.attention);
  return rows.sort(inOrder);
}

export function matches({ name, image, engine, sandbox, service, attention }: Row, search: string): boolean {
  const wanted = search.trim().toLowerCase();
  const words = [
    `${service?.group ?? ""}/${name}`,
    sandbox?.name,
    image,
    engine?.name,
    sandbox?.caller,
    ...attention.map(({ kind }) => kind),
  ];
  return words.join(" ").toLowerCase().includes(wanted) || (sandbox?.containerId.startsWith(wanted) ?? false);
}
