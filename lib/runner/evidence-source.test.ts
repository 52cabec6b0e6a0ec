import { afterEach, expect, it, vi } from "vitest";
import { EVIDENCE_LOST_MS, kernelFile, type RawEvidence } from "../kernel/source";
import { HostEvidence, InsideEvidence, SplitEvidence } from "./evidence-source";

afterEach(() => void vi.useRealTimers());

const texts = (found: RawEvidence[] | null) => found && Object.fromEntries(found.map(({ key, raw }) => [key, raw]));

function host(files: Record<string, string>) {
  const reader = {
    files: files as Record<string, string> | null,
    evidence: async () => reader.files && Object.entries(reader.files).map(([key, raw]) => kernelFile(key, key, raw)),
    counters: async () => null,
    close() {},
  };
  return reader;
}

function inside(holderIsIsolated: boolean) {
  const files = new Map([
    ["/sys/fs/cgroup/cgroup.type", "domain"],
    ["/sys/fs/cgroup/pids.max", "1"],
    ["/proc/1/status", "NoNewPrivs:\t1\nSeccomp:\t0"],
    ["/proc/7/status", "NoNewPrivs:\t1\nSeccomp:\t2"],
    ["/proc/self/net/dev", "lo: 0"],
  ]);
  const holder = {
    starved: false,
    prepareShows() {},
    show: async () => files,
    showPrepared: async () => (holder.starved ? null : files),
  };
  return { holder, launcherPid: { inside: 7 }, cgroupVersion: 2 as const, holderIsIsolated };
}
const LAUNCHER = { "proc/status": "NoNewPrivs:\t1\nSeccomp:\t2" };

it("from the host follows the program's cgroups, and keeps the status that it had at release", async () => {
  const holder = host({ "cgroup/pids.max": "64", "proc/status": "holder", "proc/mountinfo": "mounts" });
  const program = host({ "cgroup/pids.max": "64", "proc/status": "launcher" });
  const source = new HostEvidence(holder, program);
  await source.evidenceAtRelease();
  const kept = { "proc/status": "launcher", "proc/mountinfo": "mounts" };

  program.files = { "cgroup/pids.max": "max", "proc/status": "changed" };
  expect(texts(await source.evidence())).toEqual({ ...kept, "cgroup/pids.max": "max" });
  program.files = null;
  expect(texts(await source.evidence())).toEqual({ ...kept, "cgroup/pids.max": "64" });
  holder.files = null;
  expect(await source.evidence()).toBeNull();
});

it.each([
  [true, { ...LAUNCHER, "cgroup/pids.max": "1", "proc/net/dev": "lo:" }],
  [false, LAUNCHER],
])("from inside is believed after release only if the holder is isolated: %s", async (isolated, expected) => {
  const source = new InsideEvidence(inside(isolated), true);
  expect(texts(await source.evidenceAtRelease())).toMatchObject({ ...LAUNCHER, "cgroup/pids.max": "1" });
  source.markReleased();
  expect(texts(await source.evidence())).toEqual(expected);
  expect((await source.counters()) !== null).toBe(isolated);
});

it("from both never takes cgroups from inside, and lets a starved holder's last answer lapse", async () => {
  vi.useFakeTimers();
  const options = inside(true);
  const source = new SplitEvidence(host({ "cgroup/pids.max": "64" }), options);
  const lasting = { ...LAUNCHER, "cgroup/pids.max": "64" };
  expect(texts(await source.evidenceAtRelease())).toEqual({ ...lasting, "proc/net/dev": "lo:" });
  source.markReleased();
  options.holder.starved = true;
  expect(texts(await source.evidence())).toEqual({ ...lasting, "proc/net/dev": "lo:" });
  vi.advanceTimersByTime(EVIDENCE_LOST_MS);
  expect(texts(await source.evidence())).toEqual(lasting);
});
