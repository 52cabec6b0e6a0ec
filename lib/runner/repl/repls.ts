import { formatList, LimitproofError, plural, type ParsedRequest, type Repl as ReplView } from "../../contract";
import type { Stop } from "../../monitor/outcome";
import type { Policy } from "../../policy/policy";
import { Repl, type ReplTicket } from "./repl";
import { termsOf, withTerms } from "./terms";

/** Of each token's lost REPLs, this many are remembered, so that their next steps can be told what happened. */
const REMEMBERED = 32;

/** Every token's REPLs. They live in memory, and end with the server. */
export class Repls {
  private readonly repls = new Set<Repl>();

  constructor(private readonly rules: Policy["repls"]) {}

  /** With no caller, everyone's. */
  list(caller?: string): ReplView[] {
    return this.of(caller).flatMap((repl) => repl.view() ?? []);
  }

  /** `given` names the fields that the request itself had, as against those that have their defaults. */
  admit(
    caller: string,
    name: string,
    sent: ParsedRequest,
    given: readonly string[],
  ): { request: ParsedRequest; ticket: ReplTicket } {
    const own = this.of(caller);
    const repl = own.find((each) => each.name === name) ?? new Repl(caller, name, this.rules);
    const active = own.filter(({ isActive }) => isActive);
    if (!repl.isActive && active.length >= this.rules.maxPerToken) {
      const remedy = active.length > 0 ? `; use or end one of ${formatList(active.map((each) => each.name))}` : "";
      throw new LimitproofError(
        "conflict",
        `repl: this token may have ${plural(this.rules.maxPerToken, "REPL")}${remedy}`,
      );
    }
    const request = repl.terms ? withTerms(sent, given, repl.terms, !repl.isActive) : sent;
    for (const lost of own.filter(({ isActive }) => !isActive).slice(0, -REMEMBERED)) this.repls.delete(lost);
    this.repls.delete(repl);
    this.repls.add(repl);
    return { request, ticket: repl.admit(termsOf(request)) };
  }

  async remove(caller: string, name: string, by: string): Promise<void> {
    const repl = this.of(caller).find((each) => each.name === name);
    const wasActive = repl?.isActive;
    if (repl) await this.end(repl, { outcome: "killed", by });
    if (!wasActive) throw new LimitproofError("not-found", "There is no such REPL; it may have ended");
  }

  /** With no caller, everyone's. */
  async endAll(reason: Stop, caller?: string): Promise<void> {
    await Promise.all(this.of(caller).map((repl) => this.end(repl, reason)));
  }

  private end(repl: Repl, reason: Stop): Promise<void> {
    this.repls.delete(repl);
    return repl.end(reason);
  }

  private of(caller: string | undefined): Repl[] {
    return [...this.repls].filter((repl) => caller === undefined || repl.caller === caller);
  }
}
