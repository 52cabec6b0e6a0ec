import { machineOf, type Page, type ProofRun } from "../contract";
import type { Database } from "./database";

const KEPT_AN_ENGINE = 100;

export interface ProofRunsFilter {
  engine?: string;
  limit: number;
  cursor?: string;
}

/** A run that 0.1.0 stored has its host's kernel and size only among the engine's facts. */
function parse({ json }: { json: string }): ProofRun {
  const run = JSON.parse(json) as ProofRun;
  return { ...run, host: { ...machineOf(run.engineFacts), ...run.host } };
}

export class ProofStore {
  constructor(private readonly db: Database) {}

  /** The engine's oldest runs make way. */
  async add(run: ProofRun): Promise<void> {
    const { id, engine } = run;
    const table = this.db.proofRun;
    await table.createMany({ data: { id, engine, json: JSON.stringify(run) } });
    const surplus = await table.findFirst({ where: { engine }, orderBy: { seq: "desc" }, skip: KEPT_AN_ENGINE });
    if (surplus) await table.deleteMany({ where: { engine, seq: { lte: surplus.seq } } });
  }

  async update(run: ProofRun): Promise<void> {
    await this.db.proofRun.updateMany({ where: { id: run.id }, data: { json: JSON.stringify(run) } });
  }

  async get(id: string): Promise<ProofRun | null> {
    const row = await this.db.proofRun.findUnique({ where: { id } });
    return row && parse(row);
  }

  /** Newest first. */
  async list({ engine, limit, cursor }: ProofRunsFilter): Promise<Page<ProofRun>> {
    const seq = cursor === undefined ? undefined : { lt: Math.min(parseInt(cursor), 2 ** 31 - 1) };
    const rows = await this.db.proofRun.findMany({ where: { engine, seq }, orderBy: { seq: "desc" }, take: limit + 1 });
    const page = rows.slice(0, limit);
    return { items: page.map(parse), nextCursor: rows.length > limit ? String(page.at(-1)?.seq) : null };
  }
}
