import { failed, lastNumber, passed, stopped, type Trial } from "../trial";

const [LIMIT, LOAD] = [24, 48];

export const pids: Trial = {
  load: `Starts ${LOAD} processes, against ${LIMIT}`,
  // Each waits for the next, so all are alive at once and none outlives the last.
  code: `descend() {
  echo processes=$1
  [ $1 -ge ${LOAD} ] || (descend $(($1 + 1)); :)
}
descend 1
`,
  limited: () => ({ pids: LIMIT }),
  needsHostKernel: true,

  observe(execution) {
    const count = lastNumber(execution, "processes");
    if (count === LOAD) return passed(`Started all ${count}`);
    // A ulimit or a full host refuses a fork in the same words, but the cgroup does not count that.
    const refused = /fork/i.test(execution.stderr) && execution.usage.forksRefused !== 0;
    return refused && count <= LIMIT ? stopped(`Fork refused after ${count}`) : failed(execution);
  },
};
