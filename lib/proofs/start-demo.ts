import { LOAD_LABELS, MIB, NO_LIMITS, type DemoName, type Leg, type Limits } from "../contract";
import { STRICT } from "../policy/strict";
import type { Accepted } from "../runner/runner";
import { EIGHT_LOOPS } from "./eight-loops";
import { submitLoad, type LoadDeps, type Target } from "./submit-load";

const MEMORY_HOG = `block=x
for _ in 1 2 3 4 5 6 7 8 9 10 11; do block=$block$block$block$block; done
held=0
while [ $held -lt 256 ]; do
  eval "keep$held=\\$block"
  held=$((held + 4))
  [ $((held % 32)) -ne 0 ] || echo "holding $held MiB"
  sleep 0.04
done
sleep 1
`;

/** A shell exits when a fork is refused, so the loop is in a subshell, and the timer is started before it. */
const FORK_LOOP = `sleep 5 &
(
  started=0
  while [ $started -lt 200 ]; do
    sleep 6 &
    started=$((started + 1))
    [ $((started % 20)) -ne 0 ] || echo "started $started"
    [ $((started % 4)) -ne 0 ] || sleep 0.04
  done
)
wait
`;

/** It reads its routes instead of calling anyone. */
const LOOK_AROUND = `show() { printf '%-14s: %s\\n' "$1" "$2"; }
field() { while read -r name value _; do [ "$name" != "$1:" ] || echo "$value"; done </proc/self/status; }
cgroup() { cat "/sys/fs/cgroup/$1" 2>/dev/null || cat "/sys/fs/cgroup/$2" 2>/dev/null || echo "not visible"; }
writes() { (: >"$1/.probe" && rm "$1/.probe") 2>/dev/null && echo yes || echo no; }
route=no
while read -r device to _; do [ "$to" != 00000000 ] || route="yes, through $device"; done </proc/net/route

show "uid" "$(field Uid)"
show "route out" "$route"
show "memory limit" "$(cgroup memory.max memory/memory.limit_in_bytes)"
show "pids limit" "$(cgroup pids.max pids/pids.max)"
show "cpu quota" "$(cgroup cpu.max cpu/cpu.cfs_quota_us)"
show "capabilities" "$(field CapBnd)"
show "writable /etc" "$(writes /etc)"
show "writable /tmp" "$(writes /tmp)"
`;

function against(control: Partial<Limits>, limited: Partial<Limits> = {}): Record<Leg, Limits> {
  return { control: { ...STRICT.limits, ...control }, limited: { ...STRICT.limits, ...limited } };
}

const LOADS: Record<DemoName, { code: string } & Record<Leg, Partial<Limits>>> = {
  loops: { code: EIGHT_LOOPS, ...against({ cpu: null }) },
  memory: { code: MEMORY_HOG, ...against({ memory: null, swap: null }, { memory: 128 * MIB }) },
  forks: { code: FORK_LOOP, ...against({ pids: null }) },
  // This one shows `strict` as the operator has set it.
  defaults: { code: LOOK_AROUND, control: NO_LIMITS, limited: {} },
};

/** Starts one of a demo's two executions. */
export function startDemo(deps: LoadDeps, target: Target, demo: DemoName, leg: Leg): Promise<Accepted> {
  const labels = { [LOAD_LABELS.demo]: demo, [LOAD_LABELS.role]: leg };
  const { code, [leg]: limits } = LOADS[demo];
  // A default container has the engine's own filter, and should get the credit for it.
  const filtered = deps.fleet.get(target.engine, "invalid-request").connection?.engine.facts.seccomp === "filtered";
  return submitLoad(deps, target, {
    code,
    limits: filtered && limits === NO_LIMITS ? { ...limits, seccomp: true } : limits,
    labels,
  });
}
