import { randomUUID } from "node:crypto";
import { debianBusybox } from "./debian-busybox";
import { TEST_IMAGE, type LabEngine } from "./engines";

const NO_BASH = "rm -f /bin/bash /usr/bin/bash";
const LINK_APPLETS = "for a in $(busybox --list); do [ $a = busybox ] || busybox ln -sf /bin/busybox /bin/$a; done";

/** The shells that a holder meets. BusyBox with its applets, and no bash, stands in for Alpine. */
export const SHELLS = {
  "BusyBox 1.35": { suite: "bookworm", line: `${NO_BASH}; ${LINK_APPLETS}` },
  "BusyBox 1.38 or later": { suite: "sid", line: `${NO_BASH}; ${LINK_APPLETS}` },
  dash: { suite: null, line: NO_BASH },
  bash: { suite: null, line: 'ln -sf "$(command -v bash)" /bin/sh' },
};
export type Shell = keyof typeof SHELLS;

/** Makes the test image with another `sh`, and returns its tag. */
export async function shellImage(engine: LabEngine, shell: Shell, tag = `limitproof-test/${randomUUID()}`) {
  const { suite, line } = SHELLS[shell];
  const command = [...(suite ? ["busybox"] : []), "sh", "-ec", line];
  const id = await engine.docker("create", "--network", "none", TEST_IMAGE, ...command);
  if (suite) await engine.docker("cp", await debianBusybox(suite), `${id}:/bin/busybox`);
  await engine.docker("start", "--attach", id);
  await engine.docker("commit", id, tag);
  await engine.docker("rm", id);
  return tag;
}
