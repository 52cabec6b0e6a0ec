import type { ProvableLimit } from "../contract";
import { capabilities } from "./each/capabilities";
import { cpu } from "./each/cpu";
import { cpuset } from "./each/cpuset";
import { io } from "./each/io";
import { memory } from "./each/memory";
import { network } from "./each/network";
import { noNewPrivileges } from "./each/no-new-privileges";
import { pids } from "./each/pids";
import { readOnlyRoot } from "./each/read-only-root";
import { tmpfs } from "./each/tmpfs";
import type { Trial } from "./trial";

export const TRIALS: Record<ProvableLimit, Trial> = {
  cpu,
  memory,
  pids,
  tmpfs,
  readOnlyRoot,
  network,
  capabilities,
  noNewPrivileges,
  cpuset,
  io,
};
