import { canSee, hasScope, HEARTBEAT_MS, visibleOwner, type Caller, type LiveMessage } from "../contract";
import type { Fleet } from "../monitor/fleet";
import type { SandboxRegistry } from "../monitor/sandbox-registry";
import type { ServiceTracker } from "../services/service-tracker";
import { asSeenBy } from "../services/visible-service";
import type { Recorder } from "../store/recorder";
import { encodeMessage, type EventStream } from "./event-stream";

/** The pool's count changes with every execution. */
const ENGINES_GATHER_MS = 100;

interface Viewer {
  stream: EventStream;
  caller: Caller;
  /** For a caller who sees only its own sandboxes: those that it has been told of. */
  own: Set<string> | null;
}

function ownPart(message: LiveMessage, caller: Caller, own: Set<string>): LiveMessage | null {
  switch (message.type) {
    case "snapshot": {
      const sandboxes = message.data.sandboxes.filter((sandbox) => canSee(caller, sandbox.caller));
      for (const { id } of sandboxes) own.add(id);
      return { type: "snapshot", data: { ...message.data, sandboxes, services: [] } };
    }
    case "services":
      return null;
    case "sandbox":
      return canSee(caller, message.data.caller) && own.add(message.data.id) ? message : null;
    case "sandbox-removed":
      return own.delete(message.data.id) ? message : null;
    case "samples": {
      const items = message.data.items.filter(({ id }) => own.has(id));
      return items.length > 0 ? { type: "samples", data: { items } } : null;
    }
    case "execution":
      return canSee(caller, message.data.caller) ? message : null;
    default:
      return message;
  }
}

/** Gives every viewer a snapshot and then the changes. Each change is encoded once, however many watch. */
export class LiveFeed {
  private readonly viewers = new Set<Viewer>();
  private enginesTimer: NodeJS.Timeout | null = null;

  constructor(
    private readonly fleet: Fleet,
    private readonly sandboxes: SandboxRegistry,
    private readonly serviceTracker: ServiceTracker,
    recorder: Recorder,
  ) {
    serviceTracker.on("changed", ({ items, removed }) => {
      for (const isAdmin of [true, false]) {
        const alike = [...this.viewers].filter(({ caller }) => hasScope(caller, "admin") === isAdmin);
        const caller = alike[0]?.caller;
        if (caller)
          this.tell(alike, { type: "services", data: { items: items.map((each) => asSeenBy(caller, each)), removed } });
      }
    });
    sandboxes.on("message", (message) => this.tell(this.viewers, message));
    recorder.on("stored", ({ id, kind, caller, state, outcome }) =>
      this.tell(this.viewers, { type: "execution", data: { id, kind, caller, state, outcome } }),
    );
    const tellEngines = (): void => this.tell(this.viewers, { type: "engines", data: { items: fleet.views() } });
    // A diagnosis that finds no change still moves its time.
    setInterval(() => {
      if (this.viewers.size === 0) return;
      tellEngines();
      sandboxes.noteLook();
    }, HEARTBEAT_MS).unref();
    fleet.on("changed", () => {
      this.enginesTimer ??= setTimeout(() => {
        this.enginesTimer = null;
        tellEngines();
      }, ENGINES_GATHER_MS);
    });
  }

  get viewerCount(): number {
    return this.viewers.size;
  }

  add(stream: EventStream, caller: Caller): void {
    const viewer: Viewer = { stream, caller, own: visibleOwner(caller) === undefined ? null : new Set() };
    const services = this.serviceTracker.list().map((service) => asSeenBy(caller, service));
    this.tell([viewer], {
      type: "snapshot",
      data: { engines: this.fleet.views(), sandboxes: this.sandboxes.snapshot(), services },
    });
    this.viewers.add(viewer);
    this.sandboxes.noteLook();
    void stream.closed.then(() => this.viewers.delete(viewer));
  }

  private tell(viewers: Iterable<Viewer>, message: LiveMessage): void {
    let whole: Buffer | undefined;
    for (const { stream, caller, own } of viewers) {
      const part = own ? ownPart(message, caller, own) : message;
      if (part) stream.write(part === message ? (whole ??= encodeMessage(message)) : encodeMessage(part));
    }
  }
}
