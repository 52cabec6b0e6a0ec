import { shellQuote } from "../../lib/contract";

import { chownSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export interface DaemonOptions {
  /** A network namespace of its own, with a bridge and no way out. Otherwise the host's, where it deletes docker0. */
  ownNetwork?: boolean;
  /** Controllers of cgroup v1 that this daemon alone does not see. */
  hide?: string[];
  /** Runs as an unprivileged user, in a user namespace. */
  rootless?: boolean;
  /** The kernel stops the daemon when the process that started it ends, however it ends. Not with `rootless`. */
  endsWithCaller?: boolean;
  /** More flags for dockerd. */
  flags?: string[];
}

const NO_FIREWALL_CHANGES = ["--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false"];
/** An id in a range that Debian reserves and systemd leaves alone, with subordinate ids far above any user's. */
const ROOTLESS_UID = 60999;
const SUBORDINATE_IDS = "1900000000:65536";

/** The arguments for `unshare` that set up the daemon's namespaces and then become dockerd. */
export function launchCommand(runFolder: string, cgroup: string, flags: string[], options: DaemonOptions): string[] {
  const steps: string[][] = [];
  if (options.ownNetwork) steps.push(["ip", "link", "set", "lo", "up"]);
  for (const controller of options.hide ?? []) steps.push(["umount", `/sys/fs/cgroup/${controller}`]);
  // dockerd would otherwise join the system's containerd, and with it the system's containers.
  for (const name of ["containerd", "docker"]) {
    const own = join(runFolder, "run", name);
    steps.push(["mkdir", "-p", own, `/run/${name}`], ["mount", "--bind", own, `/run/${name}`]);
  }

  const dockerd = ["dockerd", ...flags, ...NO_FIREWALL_CHANGES, ...(options.flags ?? [])];
  if (options.rootless || !options.ownNetwork) dockerd.push("--bridge=none");
  if (options.endsWithCaller) dockerd.unshift("setpriv", "--pdeathsig", "TERM");
  if (options.rootless) steps.push(...asRootlessUser(runFolder, [...dockerd, "--rootless"]));
  // A relative parent keeps every container below the caller's own cgroup, inside its limits.
  else steps.push(["exec", ...dockerd, "--exec-opt", "native.cgroupdriver=cgroupfs", "--cgroup-parent", cgroup]);

  const script = ['PATH="$PATH:/usr/sbin:/sbin"', ...steps.map((step) => step.map(shellQuote).join(" "))].join("\n");
  return [...(options.ownNetwork ? ["--net"] : []), "--mount", "--propagation", "private", "sh", "-ec", script];
}

/** The user exists only in the daemon's mount namespace, so the machine's accounts stay as they are. */
function asRootlessUser(runFolder: string, command: string[]): string[][] {
  const id = String(ROOTLESS_UID);
  const files = {
    passwd: `${readFileSync("/etc/passwd", "utf8")}limitproof-lab:x:${id}:${id}::${runFolder}:/bin/sh\n`,
    subuid: `limitproof-lab:${SUBORDINATE_IDS}\n`,
    subgid: `limitproof-lab:${SUBORDINATE_IDS}\n`,
  };
  mkdirSync(join(runFolder, "etc"), { recursive: true });
  chownSync(runFolder, ROOTLESS_UID, ROOTLESS_UID);
  const mounts = Object.entries(files).map(([name, text]) => {
    writeFileSync(join(runFolder, "etc", name), text);
    return ["mount", "--bind", join(runFolder, "etc", name), `/etc/${name}`];
  });
  const launcher = [
    ["exec", "setpriv", "--reuid", id, "--regid", id, "--clear-groups"],
    ["env", `HOME=${runFolder}`, `XDG_RUNTIME_DIR=${runFolder}`, "PATH=/usr/sbin:/usr/bin:/sbin:/bin"],
    ["rootlesskit", `--state-dir=${runFolder}/kit`, "--copy-up=/etc", "--copy-up=/run", "--propagation=rslave"],
    // These two are links to root's folders, in the copy of /run that rootlesskit made.
    ["sh", "-c", 'rm -f /run/docker /run/containerd; exec "$@"', "sh"],
  ];
  return [...mounts, [...launcher.flat(), ...command]];
}
