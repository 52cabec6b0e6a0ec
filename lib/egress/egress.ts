import type { EgressRules } from "../policy/egress-rules";
import type { Exec } from "./carrier";
import { proxyEnvironment } from "./environment";
import { Proxy } from "./proxy";
import { Relay } from "./relay";
import type { RouterOptions } from "./router";
import { Tally, type EgressRecord } from "./tally";
import { Turns } from "./turns";

/** Connections past the cap need room in which to be told so. */
const SPARE_CONNECTIONS = 32;
/** A refused request, and a connection that sends none, do not count as requests. This bounds those too. */
const SPARE_ATTEMPTS = 10_000;

const BROKEN = "The relay was cut off, since it sent nonsense or too many connections. No host was reached after this.";

/** One sandbox's way to its allowed hosts. It is known by the relay that it started, so it needs no secret. */
export class Egress implements AsyncDisposable {
  private readonly turns = new Turns();
  private readonly proxy: Proxy;
  private relay: Relay | null = null;
  private isFresh = false;
  private isClosed = false;
  private attempts = 0;

  constructor(
    private readonly exec: Exec,
    private readonly options: RouterOptions,
    private readonly rules: EgressRules,
  ) {
    this.proxy = new Proxy({ ...options, maxConnections: rules.maxConnections }, this.turns);
  }

  /** The program's variables, with those that name the relay. They hold for the sandbox's whole life. */
  environment(own: Record<string, string>): Record<string, string> {
    return proxyEnvironment(this.options.hosts, own);
  }

  /**
   * Opens the way for one execution, until the result is disposed of, which writes its totals. A relay that an earlier
   * execution has ended is started again.
   */
  async begin(record: EgressRecord): Promise<Disposable> {
    if (!this.isFresh && !(await this.relay?.answers())) await this.startRelay();
    [this.isFresh, this.attempts] = [false, 0];
    return this.turns.begin(new Tally(record, this.rules));
  }

  /** It throws a RunFailure with the cause, where no relay can run. */
  async startRelay(): Promise<void> {
    const { rules, proxy, turns } = this;
    this.relay?.close();
    this.relay = await Relay.start(this.exec, {
      maxOpen: rules.maxConnections + SPARE_CONNECTIONS,
      count: () => {
        if (++this.attempts > rules.maxRequests + SPARE_ATTEMPTS) throw new RangeError("Too many connections.");
      },
      accept: (connection) => proxy.accept(connection),
      onBroken: () => void turns.during((tally) => tally.notice("relay-cut-off", BROKEN)).catch(() => {}),
    });
    this.isFresh = true;
    if (this.isClosed) this.relay.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.isClosed = true;
    this.turns.close();
    this.relay?.close();
    return Promise.resolve();
  }
}
