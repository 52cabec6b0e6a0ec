import type { Engine } from "../engine/engine";
import { withProbe, type ProbeTarget } from "./probe";

const answers = new WeakMap<Engine, Promise<boolean>>();

/**
 * Whether the daemon sets no-new-privileges on a container that does not ask for it. An older Docker does not say so in
 * its own account, so this starts one such container for each connection, and asks the kernel.
 */
export function setsNoNewPrivileges(target: ProbeTarget): Promise<boolean> {
  const ask = (): Promise<boolean> =>
    withProbe(target, false, (read) => read("/proc/self/status")).then(
      (status) => /^NoNewPrivs:\s*1$/m.test(status ?? ""),
      () => false,
    );
  const answer = answers.get(target.engine) ?? ask();
  answers.set(target.engine, answer);
  return answer;
}
