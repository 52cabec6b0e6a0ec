import { expect, it } from "vitest";
import { LIMIT_NAMES, MIB, type Limits } from "../contract";
import { withContainerFixes } from "./container-fixes";
import { dockerBinding } from "./docker/binding";
import { EvidenceSet } from "./evidence-set";
import { evidenceOf, record, type Facts } from "./fixtures/evidence";
import { judge } from "./fixtures/judged";

const WEB: Facts = {
  "inspect/Name": '"/web"',
  "engine/url": "unix:///var/run/docker.sock",
  "engine/product": "docker",
  "cgroup/cpu.max": "max 100000",
  "cgroup/memory.max": "max",
  "cgroup/pids.max": "max",
  ...record({ NanoCpus: 0, CpuQuota: 0, CpuPeriod: 0, Memory: 0, MemorySwap: 0, PidsLimit: null }),
};

function commands(expected: Partial<Limits>, facts: Facts, by: "expectation" | "request" = "expectation") {
  const items = evidenceOf(WEB, facts);
  const verdicts = LIMIT_NAMES.map((name) =>
    judge(name, expected[name] != null ? { by, value: expected[name] } : null, items),
  );
  return [
    ...new Set(
      withContainerFixes(verdicts, new EvidenceSet(dockerBinding, items)).flatMap(({ fix }) => fix?.commands ?? []),
    ),
  ];
}

it.each<[Partial<Limits>, Facts, string]>([
  [{}, record({ NanoCpus: 2e8 }), "docker update --cpus 0.2 web"],
  [{ cpu: 1 }, record({ NanoCpus: 2e8 }), "docker update --cpus 0.2 web"],
  [{ cpu: 0.1 }, record({ NanoCpus: 2e8 }), "docker update --cpus 0.1 web"],
  [{}, record({ CpuQuota: 10_000, CpuPeriod: 50_000 }), "docker update --cpu-quota 10000 web"],
  [
    { cpu: 0.5, memory: 128 * MIB, pids: 64 },
    {},
    "docker update --cpus 0.5 --memory 128m --memory-swap 256m --pids-limit 64 web",
  ],
  [{ memory: 64 * MIB, swap: 0 }, { "host/swap": "0" }, "docker update --memory 64m --memory-swap 64m web"],
  [{}, record({ Memory: 64 * MIB, MemorySwap: -1 }), "docker update --memory 64m --memory-swap -1 web"],
  [
    { pids: 9 },
    { "engine/url": "unix:///my run/d.sock" },
    "docker -H 'unix:///my run/d.sock' update --pids-limit 9 web",
  ],
  [
    { pids: 9 },
    { "engine/url": "unix:///p.sock", "engine/product": "podman" },
    "podman --url unix:///p.sock update --pids-limit 9 web",
  ],
])("mends %j on %j with one command", (expected, facts, command) => {
  expect(commands(expected, facts)).toEqual([command]);
});

it("offers no update for a sandbox of ours, nor where the host is at fault", () => {
  expect(commands({ cpu: 0.5 }, {}, "request")).toEqual([]);
  expect(commands({}, { ...record({ NanoCpus: 2e8 }), "engine/cgroupDriver": "none" })).toEqual([]);
});
