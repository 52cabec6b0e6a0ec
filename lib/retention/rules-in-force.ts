import { RETENTION_RULES, type RetentionRuleSet } from "../contract";
import type { Policy } from "../policy/policy";
import type { Pruner } from "../store/pruner";
import type { RetentionState, RetentionStore } from "../store/retention-store";

/** After a longer absence, the database may be an old copy, or the clock may be wrong. */
const LONG_STOP_MS = 24 * 60 * 60_000;
const SAVE_EVERY_MS = 60_000;

function longerOf(a: RetentionRuleSet, b: RetentionRuleSet): RetentionRuleSet {
  const rules = { ...a };
  for (const { rule } of RETENTION_RULES) rules[rule] = Math.max(a[rule], b[rule]);
  return rules;
}

/**
 * Decides what retention may delete. A policy can be forgotten or mistyped, and a backup is old by its nature, so the
 * database remembers its own rules: a longer rule applies at once, and anything else waits for `applyPolicy`.
 */
export class RulesInForce {
  private savedAt = 0;

  private constructor(
    private readonly store: RetentionStore,
    readonly configured: RetentionRuleSet,
    private state: RetentionState,
  ) {}

  static async load(
    store: RetentionStore,
    pruner: Pruner,
    policy: Pick<Policy, "retention" | "workspaces">,
  ): Promise<RulesInForce> {
    const configured = { ...policy.retention, workspaceIdleMs: policy.workspaces.idleMs };
    const stored = await store.load();
    if (stored) return new RulesInForce(store, configured, { ...stored, rules: longerOf(stored.rules, configured) });

    // A database of 0.1.0 does not say what size it was allowed, so it gets room to grow until someone does.
    const room = (await pruner.isEmpty()) ? 0 : 2 * (await pruner.size()).usedBytes;
    const rules = { ...configured, maxBytes: Math.max(configured.maxBytes, room) };
    return new RulesInForce(store, configured, { rules, checkedAt: 0, heldUntil: 0 });
  }

  /** Asked before every deletion, so that a laptop's sleep or a jump of the clock is noticed like a stop. */
  at(now: number): Pick<RetentionState, "rules" | "heldUntil"> {
    const { checkedAt, heldUntil } = this.state;
    const wasAway = now - checkedAt > LONG_STOP_MS;
    this.state = { ...this.state, checkedAt: now, heldUntil: wasAway ? Math.max(heldUntil, now) : heldUntil };
    return this.state;
  }

  /** Losing this write is safe: the next start then sees a longer stop, and holds more. */
  async remember(now: number): Promise<void> {
    this.at(now);
    if (Math.abs(now - this.savedAt) < SAVE_EVERY_MS) return;
    await this.store.save(this.state);
    this.savedAt = now;
  }

  /** An admin's word that the policy is meant as it is, and for all that is stored. */
  async applyPolicy(now: number): Promise<void> {
    this.state = { rules: this.configured, checkedAt: now, heldUntil: 0 };
    await this.store.save(this.state);
  }
}
