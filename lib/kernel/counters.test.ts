import fc from "fast-check";
import { expect, it } from "vitest";
import { COUNTER_FILES, networkCounters, parseCounters } from "./counters";

const PIDS = { "pids.current": "9\n", "pids.peak": "12\n", "pids.events": "max 3\n" };
const pressure = (total: number) =>
  `some avg10=0.00 avg60=0.00 avg300=0.00 total=${total}\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=7\n`;
const FILES: Record<1 | 2, Record<string, string>> = {
  1: {
    ...PIDS,
    "cpuacct.usage": "1500000000\n",
    "cpu.stat": "nr_periods 40\nnr_throttled 30\nthrottled_time 250000000\n",
    "memory.usage_in_bytes": "8192\n",
    "memory.max_usage_in_bytes": "16384\n",
    "memory.stat": "inactive_file 1\ntotal_inactive_file 4096\nshmem 1\ntotal_shmem 2048\ntotal_active_file 1024\n",
    "blkio.throttle.io_service_bytes_recursive":
      "8:0 Read 100\n8:0 Write 20\n8:0 Total 120\n8:16 Read 5\n8:16 Write 0\nTotal 125\n",
    "memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n",
  },
  2: {
    ...PIDS,
    "cpu.stat": "usage_usec 1500000\nuser_usec 7\nnr_periods 40\nnr_throttled 30\nthrottled_usec 250000\n",
    "memory.current": "8192\n",
    "memory.peak": "16384\n",
    "memory.stat": "file 1\nshmem 2048\nshmem_thp 0\ninactive_file 4096\nactive_file 1024\n",
    "io.stat": "8:0 rbytes=100 wbytes=20 rios=1 wios=1 dbytes=9 dios=1\n8:16 rbytes=5 wbytes=0 rios=1 wios=0\n",
    "cpu.pressure": pressure(3000),
    "memory.pressure": pressure(2000),
    "io.pressure": pressure(0),
    "memory.events": "max 90\noom 5\noom_kill 2\noom_group_kill 0\n",
  },
};

it.each([1, 2] as const)("reads the same figures from cgroup v%i", (version) => {
  expect(Object.keys(FILES[version]).sort()).toEqual(COUNTER_FILES[version].toSorted());
  expect(parseCounters(version, (file) => FILES[version][file] ?? null, 7)).toEqual({
    clockMs: 7,
    cpuMs: 1500,
    periods: 40,
    throttledPeriods: 30,
    throttledMs: 250,
    memoryBytes: 8192,
    inactiveFileBytes: 4096,
    peakMemoryBytes: 16_384,
    pids: 9,
    peakPids: 12,
    oomKills: 2,
    forksRefused: 3,
    activeFileBytes: 1024,
    scratchBytes: 2048,
    diskReadBytes: 105,
    diskWriteBytes: 20,
    cpuStallMs: version === 1 ? null : 3,
    memoryStallMs: version === 1 ? null : 2,
    ioStallMs: version === 1 ? null : 0,
  });
});

it("adds up the traffic of every interface but loopback", () => {
  const head =
    "Inter-|   Receive      |  Transmit\n face |bytes    packets errs drop fifo frame compressed multicast|bytes\n";
  const line = (name: string, received: number, sent: number) =>
    `${name.padStart(6)}:${received}  2 0 0 0 0 0 0  ${sent} 3 0 0 0 0 0 0\n`;
  const text = head + line("lo", 999, 999) + line("eth0", 100, 10) + line("eth1", 20, 2);
  expect(networkCounters(text)).toEqual({ networkInBytes: 120, networkOutBytes: 12 });
  expect(networkCounters(head + line("lo", 9, 9))).toEqual({ networkInBytes: null, networkOutBytes: null });
});

it.each([1, 2] as const)("gives gaps, not zeros, for absent files on v%i", (version) => {
  const { clockMs, ...figures } = parseCounters(version, () => null, 0);
  expect(new Set(Object.values(figures))).toEqual(new Set([null]));
});

it("counts CPU time past 2^53 nanoseconds", () => {
  expect(parseCounters(1, () => "10000000000000000", 0).cpuMs).toBe(1e10);
});

it("makes only finite figures of damaged files", () => {
  const noise = fc.string({ unit: fc.constantFrom("max", "-1", "9".repeat(20), "7", " ", "\n", "usage_usec ", "e") });
  fc.assert(
    fc.property(fc.constantFrom(1 as const, 2 as const), noise, (version, raw) =>
      Object.values(parseCounters(version, () => raw, 0)).every((n) => n === null || (n >= 0 && n < Infinity)),
    ),
    { seed: 1, numRuns: 300 },
  );
});
