import type { Scope, Token } from "../contract";
import type { Database } from "./database";
import type { DiskReserve } from "./disk-reserve";

export interface StoredToken extends Token {
  digest: string;
}

export class TokenStore {
  constructor(
    private readonly db: Database,
    private readonly reserve: DiskReserve,
  ) {}

  /** Oldest first. */
  async load(): Promise<StoredToken[]> {
    const rows = await this.db.token.findMany({ orderBy: { createdAt: "asc" } });
    return rows.map(({ scope, createdAt, lastUsedAt, revokedAt, ...row }) => ({
      ...row,
      scope: scope as Scope,
      createdAt: createdAt.toISOString(),
      lastUsedAt: lastUsedAt?.toISOString() ?? null,
      revokedAt: revokedAt?.toISOString() ?? null,
    }));
  }

  /** A token can be revoked on a full disk too. */
  async save(token: StoredToken): Promise<void> {
    await this.reserve.spendOn(() =>
      this.db.token.upsert({ where: { name: token.name }, create: token, update: token }),
    );
  }

  /** Whether history has work under this name, as it does for what limitproof's own commands ran. */
  async hasRun(name: string): Promise<boolean> {
    return (await this.db.execution.findFirst({ where: { caller: name }, select: { seq: true } })) !== null;
  }
}
