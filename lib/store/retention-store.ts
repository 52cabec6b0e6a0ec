import { retentionRulesSchema, type RetentionRuleSet } from "../contract";
import type { Database } from "./database";

export interface RetentionState {
  rules: RetentionRuleSet;
  /** When a server last ran on this database. It is 0 in a backup. */
  checkedAt: number;
  /** No age removes what ended, or was last used, up to this time. */
  heldUntil: number;
}

export class RetentionStore {
  constructor(private readonly db: Database) {}

  /** Null for a new database, and for one of 0.1.0. */
  async load(): Promise<RetentionState | null> {
    const row = await this.db.retention.findFirst();
    if (!row) return null;
    const rules = retentionRulesSchema.parse(JSON.parse(row.rules));
    return { rules, checkedAt: row.checkedAt.getTime(), heldUntil: row.heldUntil.getTime() };
  }

  async save({ rules, checkedAt, heldUntil }: RetentionState): Promise<void> {
    const row = { id: 1, rules: JSON.stringify(rules), checkedAt: new Date(checkedAt), heldUntil: new Date(heldUntil) };
    await this.db.retention.upsert({ where: { id: 1 }, create: row, update: row });
  }
}
