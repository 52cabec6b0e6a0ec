import { describe, expect, it } from "vitest";
import type { AttentionKind, Controller, EngineView, ExecutionSummary, LimitName, Verdict } from "../contract";
import { DEFAULT_POLICY } from "../policy/policy";
import { AlertBook } from "./alert-book";
import { messageFor } from "./wording";

// Constructed views, for sequences and hours that no real engine can be put through. e2e/engine has the real ones.
const SECOND = 1000;

function engine(faults: Partial<Record<Controller["name"], string>> = {}, host = "one"): EngineView {
  const controllers = (["cpu", "cpuset", "memory", "pids"] as const).map((name) => {
    const code = faults[name];
    const status = !code ? "available" : code === "host-not-readable" ? "unknown" : "missing";
    return { name, limits: [name], status, cause: code ? { code, message: code } : null, fix: null };
  });
  return {
    name: "main",
    reachable: true,
    since: new Date(0).toISOString(),
    hosts: [{ name: host, controllers }],
  } as EngineView;
}

const down = (second: number): EngineView => ({
  ...engine(),
  reachable: false,
  hosts: [],
  since: new Date(second * SECOND).toISOString(),
});

function run(id: string, statuses: Partial<Record<LimitName, Verdict["status"]>>, request = {}): ExecutionSummary {
  const verdicts = Object.entries(statuses).map(([limit, status]) => {
    const flagged = status === "not-enforced";
    const cause = flagged ? { code: "kernel-differs", message: "" } : null;
    return { limit, status, flagged, cause, fix: null, summary: "" };
  });
  const whole = { image: "app", allowUnenforced: [], ...request };
  return {
    id,
    engine: "main",
    host: "one",
    containerName: id,
    verdicts,
    request: whole,
  } as unknown as ExecutionSummary;
}

function watcher(saved = { open: [], controllers: [] } as ReturnType<AlertBook["state"]>) {
  const book = new AlertBook(DEFAULT_POLICY.alerts, saved);
  const look = (second: number, view: EngineView | null, ...running: ExecutionSummary[]) =>
    book
      .update({
        now: second * SECOND,
        engines: view ? [view] : [],
        running,
        recent: [],
        services: [],
        storageFull: false,
      })
      .map(({ status, alert }) => `${status} ${alert.kind} ${alert.limits.join()}`.trim());
  return { book, look };
}

describe("an unreachable engine", () => {
  it("fires once, after 60 s, and resolves when it answers", () => {
    const { look } = watcher();
    expect(look(69, down(10))).toEqual([]);
    expect(look(70, down(10))).toEqual(["firing engine-unreachable"]);
    expect(look(999, down(10))).toEqual([]);
    expect(look(1000, engine())).toEqual(["resolved engine-unreachable"]);
  });

  it("is neither resolved nor told again by a restart of limitproof", () => {
    const first = watcher();
    first.look(60, down(0));
    const { look } = watcher(first.book.state());
    expect([look(101, down(100)), look(200, down(100))]).toEqual([[], []]);
    expect(look(201, null)).toEqual(["resolved engine-unreachable"]);
  });
});

describe("a controller", () => {
  it("that was never there is quiet until a limit needs it, and then stays one alert", () => {
    const { look } = watcher();
    const rootless = engine({ cpu: "not-delegated", cpuset: "not-delegated" });
    expect(look(0, rootless)).toEqual([]);
    expect(look(1, rootless, run("a", { cpu: "not-enforced" }))).toEqual(["firing limit-not-enforced cpu"]);
    expect(look(9999, rootless)).toEqual([]);
    expect(look(10_000, rootless, run("b", { cpuset: "not-enforced" }, { image: "other" }))).toEqual([]);
  });

  it("that is lost across a reboot is one alert through every step of its repair", () => {
    const first = watcher();
    first.look(0, engine());
    const { look } = watcher(first.book.state());
    const victim = run("a", { cpu: "not-enforced" });
    expect(look(1, engine({ cpu: "not-delegated" }), victim)).toEqual(["firing controller-lost cpu"]);
    expect(look(2, engine({ cpu: "daemon-not-restarted" }), victim)).toEqual([]);
    expect(look(3, down(3))).toEqual([]);
    expect(look(4, engine({ cpu: "host-not-readable" }))).toEqual([]);
    expect(look(5, engine())).toEqual(["resolved controller-lost cpu"]);
  });

  it("that two hosts lose is an alert for each, which ends when that host is mended", () => {
    const { book, look } = watcher();
    const lost = { cpu: "not-mounted" };
    const both = (one = {}, two = {}) => ({ ...engine(), hosts: [...engine(one).hosts, ...engine(two, "two").hosts] });
    const firingOn = () => book.firing.map(({ host }) => host);
    look(0, both());
    expect(look(1, both({}, lost))).toEqual(["firing controller-lost cpu"]);
    expect(look(2, both(lost, lost))).toEqual(["firing controller-lost cpu"]);
    expect(firingOn()).toEqual(["two", "one"]);
    expect(look(3, both(lost, {}))).toEqual(["resolved controller-lost cpu"]);
    expect(firingOn()).toEqual(["one"]);
  });

  it("stays one alert when its host is renamed, or when 0.1.0 stored it with no host", () => {
    const first = watcher();
    first.look(0, engine());
    first.look(1, engine({ cpu: "not-mounted" }));
    const saved = first.book.state();
    const open = [{ key: "host/main/not-mounted", json: saved.open[0]!.json.replace('"host":"one",', "") }];
    for (const { look } of [watcher(saved), watcher({ ...saved, open })]) {
      expect(look(2, engine({ cpu: "not-mounted" }, "renamed"), run("a", { cpu: "not-enforced" }))).toEqual([]);
      expect(look(3, engine({}, "renamed"))).toEqual(["resolved controller-lost cpu"]);
    }
  });

  it("that nobody asked for does not keep an alert open", () => {
    const { look } = watcher();
    const asks = run("a", { cpu: "not-enforced" });
    look(0, engine({ cpu: "not-delegated", cpuset: "not-delegated" }), asks);
    expect(look(1, engine({ cpuset: "not-delegated" }))).toEqual(["resolved limit-not-enforced cpu"]);
  });

  it("is not hidden behind an open alert with the same cause", () => {
    const { look } = watcher();
    look(0, engine({ cpuset: "not-delegated" }), run("a", { cpuset: "not-enforced" }));
    expect(look(1, engine({ cpuset: "not-delegated", memory: "not-delegated" }))).toHaveLength(1);
  });
});

describe("a container's limit", () => {
  const failing = (id: string) => run(id, { memory: "not-enforced" });
  const FIRING = ["firing limit-not-enforced memory"];
  const RESOLVED = ["resolved limit-not-enforced memory"];

  it("is quiet when it holds, cannot be read, or was waived", () => {
    const { look } = watcher();
    const waived = run("b", { cpu: "not-enforced" }, { allowUnenforced: ["cpu"] });
    expect(look(0, engine(), run("a", { cpu: "enforced", pids: "unverified", io: "not-set" }), waived)).toEqual([]);
  });

  it("is resolved when it is seen to hold, and not when the evidence or the engine goes", () => {
    const { look } = watcher();
    expect(look(0, engine(), failing("a"))).toEqual(FIRING);
    expect(look(100, engine(), run("a", { memory: "unverified" }))).toEqual([]);
    expect(look(200, down(199))).toEqual([]);
    expect(look(201, engine(), run("a", { memory: "enforced" }))).toEqual(RESOLVED);
  });

  it("is one alert for many containers, until the last has been gone for a while", () => {
    const { look } = watcher();
    expect(look(0, engine(), failing("a"), failing("b"))).toEqual(FIRING);
    expect([look(20, engine()), look(21, engine(), failing("c")), look(50, engine())].flat()).toEqual([]);
    expect(look(51, engine())).toEqual(RESOLVED);
  });

  it("from a job that runs every ten minutes stops repeating itself", () => {
    const { look } = watcher();
    const said = [];
    for (let second = 0; second < 86_400; second += 60) {
      said.push(...look(second, engine(), ...(second % 600 === 0 && second < 80_000 ? [failing(`${second}`)] : [])));
    }
    expect(said).toEqual([...FIRING, ...RESOLVED, ...FIRING, ...RESOLVED]);
  });

  it("keeps names as text in Slack", () => {
    const running = [run("a", { memory: "not-enforced" }, { image: "<!channel>&" })];
    const [change] = watcher().book.update({
      now: 0,
      engines: [engine()],
      running,
      recent: [],
      services: [],
      storageFull: false,
    });
    expect(messageFor(change!, 0, "http://localhost").text).toContain("(&lt;!channel&gt;&amp;)");
  });
});

describe("a service that needs attention", () => {
  function watching(saved?: ReturnType<AlertBook["state"]>) {
    const { book } = watcher(saved);
    /** Each kind with the second since which it has been so. Null is a service that is not listed. */
    const look = (second: number, kinds: Partial<Record<AttentionKind, number>> | null, view = engine()) => {
      const attention = Object.entries(kinds ?? {}).map(([kind, since]) => ({
        kind: kind as AttentionKind,
        summary: `It is ${kind}.`,
        since: new Date(since * SECOND).toISOString(),
        lastLines: ["password=hunter2"],
      }));
      const services = kinds
        ? [{ engine: "main", group: "shop", name: "web", image: "app", sandboxIds: [], attention }]
        : [];
      const now = second * SECOND;
      const changes = book.update({ now, engines: [view], running: [], recent: [], services, storageFull: false });
      return changes.map((change) => messageFor(change, now, "http://localhost"));
    };
    return {
      book,
      look,
      said: (...args: Parameters<typeof look>) => look(...args).map(({ text }) => text.split("\n")[0]),
    };
  }

  it("fires once it has lasted, once for all its kinds, with a link and no line of its log", () => {
    const { look } = watching();
    expect(look(29, { "oom-killed": 0, restarting: 10 })).toEqual([]);
    const [message] = look(30, { "oom-killed": 0, restarting: 10 });
    expect(message).toMatchObject({ alert: { kind: "service-attention", service: { group: "shop", name: "web" } } });
    expect(message!.content).toContain(
      "It is oom-killed. It is restarting.\nhttp://localhost/services?engine=main&group=shop&name=web&from=",
    );
    expect(JSON.stringify(message)).not.toContain("hunter2");
    expect(look(31, { restarting: 10, unhealthy: 31 })).toEqual([]);
  });

  it("says nothing by default of throttling or of a limit that is near", () => {
    expect(watching().look(999, { throttled: 0, "near-limit": 0 })).toEqual([]);
  });

  it("speaks again when the service goes down, and says how it was resolved", () => {
    const { said } = watching();
    expect(said(30, { restarting: 0 })).toEqual(["[limitproof] shop/web on engine main needs attention."]);
    expect([said(40, { down: 40 }), said(41, { down: 40 })]).toEqual([
      ["[limitproof] shop/web on engine main is down."],
      [],
    ]);
    expect([said(70, {}), said(71, {})]).toEqual([
      [],
      ["[limitproof] Resolved after 41 s: shop/web on engine main is well again."],
    ]);
    said(200, { down: 100 });
    expect(said(230, null)).toEqual([expect.stringContaining("was stopped or removed")]);
  });

  it("is neither resolved by an outage of its engine nor told again by a restart of limitproof", () => {
    const first = watching();
    first.look(30, { down: 0 });
    expect(first.look(80, null, down(31))).toEqual([]);
    const { look } = watching(first.book.state());
    expect([look(500, null), look(501, { down: 0 }), look(600, { down: 0 })]).toEqual([[], [], []]);
  });

  it("stops repeating itself for a leak that is killed every ten minutes", () => {
    const { look } = watching();
    const statuses = [];
    for (let second = 0; second < 86_400; second += 30) {
      const killedAt = second - (second % 600);
      statuses.push(
        ...look(second, second - killedAt < 300 && second < 80_000 ? { "oom-killed": killedAt } : {}).map(
          ({ status }) => status,
        ),
      );
    }
    expect(statuses).toEqual(["firing", "resolved", "firing", "resolved"]);
  });
});
