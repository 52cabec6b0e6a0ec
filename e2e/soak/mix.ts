import type { Execution, ExecutionRequest } from "../../lib/contract";

export interface Case {
  request: ExecutionRequest;
  expected: Pick<Execution, "outcome" | "stdout"> &
    Partial<Pick<Execution, "exitCode" | "stderr" | "leftoverProcesses">>;
  /** It is killed once it has printed. */
  kill?: true;
}

const shell = (code: string, rest: ExecutionRequest = {}): ExecutionRequest => ({ language: "shell", code, ...rest });
const exited = (stdout: string, exitCode = 0) => ({ outcome: "exited", exitCode, stdout }) as const;

/** Each gets a mark of its own by one way in, and must print it and nothing else. Every load bounds itself. */
export const MIX: ((mark: string, listener: string) => Case)[] = [
  (mark) => ({ request: { code: `print("${mark}")` }, expected: exited(`${mark}\n`) }),
  (mark) => ({ request: shell("cat", { stdin: mark.repeat(2000) }), expected: exited(mark.repeat(2000)) }),
  (mark) => ({
    request: { language: "node", code: "console.log(process.env.MARK)", env: { MARK: mark } },
    expected: exited(`${mark}\n`),
  }),
  (mark) => ({
    request: shell("cat in/*; ls; cp in/mark out", { files: [{ path: "in/mark", content: mark }] }),
    expected: exited(`${mark}in\nmain.sh\n`),
  }),
  (mark) => ({
    request: shell(`echo ${mark}; echo ${mark} >&2; exit 3`),
    expected: { ...exited(`${mark}\n`, 3), stderr: `${mark}\n` },
  }),
  (mark) => ({
    request: shell(`${"sleep 20 & ".repeat(10)}echo ${mark}`),
    expected: { ...exited(`${mark}\n`), leftoverProcesses: 10 },
  }),
  (mark) => ({
    request: { code: `print("${mark}", flush=True); x = b"x" * 2**26`, limits: { memory: "32m", tmpfs: "1m" } },
    expected: { outcome: "oom-killed", stdout: `${mark}\n` },
  }),
  (mark) => ({
    request: shell(`echo ${mark}; sleep 20`, { timeoutMs: 3000 }),
    expected: { outcome: "timed-out", stdout: `${mark}\n` },
  }),
  (mark) => ({
    request: { code: `print("${mark}" * 2**16)` },
    expected: { outcome: "output-limit", stdout: mark.repeat(2 ** 16).slice(0, 2 ** 20) },
  }),
  (mark) => ({
    request: shell(`echo ${mark}; sleep 20`),
    expected: { outcome: "killed", stdout: `${mark}\n` },
    kill: true,
  }),
  (mark) => ({
    request: { repl: `repl-${mark[0]! < "8" ? "a" : "b"}`, code: `seen = "${mark}"; print(seen)` },
    expected: exited(`${mark}\n`),
  }),
  (mark) => ({
    request: {
      repl: "lost",
      workspace: "lost",
      code: `import os; print("${mark}"); open("f", "w").write("${mark}"); os._exit(4)`,
    },
    expected: exited(`${mark}\n`, 4),
  }),
  (mark) => ({
    request: shell("cat mark; cp mark copy", { workspace: `w-${mark[0]}`, files: [{ path: "mark", content: mark }] }),
    expected: exited(mark),
  }),
  (mark, listener) => ({
    request: {
      profile: "listed",
      code: `import urllib.request as r; print(r.urlopen("http://${listener}/${mark}").read().decode())`,
    },
    expected: exited(`/${mark}\n`),
  }),
];
