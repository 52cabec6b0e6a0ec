import { formatList, LimitproofError } from "../contract";
import { findPrograms } from "./find-programs";
import type { RootFs } from "./root-fs";

/** What a sandbox itself runs, and what lists the libraries of the rest. */
const REQUIRED = ["sh", "head", "cat", "chmod", "ldd"];
const USUAL = `[ awk base64 basename bash bc chgrp chown cksum cmp comm cp cut date dd df diff dirname du echo egrep env
  expand expr factor false fgrep find fold free getconf getent grep groups gunzip gzip hostname id install join kill ln
  ls md5sum mkdir mkfifo mknod mktemp mount mv nice nl nohup nproc od paste printenv printf ps pwd readlink realpath
  renice rev rm rmdir sed seq setsid sha1sum sha256sum sha512sum shuf sleep sort split stat stty sync tac tail tar
  taskset tee test timeout touch tr true truncate tty uname uniq unshare uptime wc which whoami xargs yes
  zcat`.split(/\s+/);

export function addTools(root: RootFs): void {
  const missing = REQUIRED.filter((name) => findPrograms(name).length === 0);
  if (missing.length > 0) {
    throw new LimitproofError("invalid-request", `The starter image needs ${formatList(missing)} on this host's PATH.`);
  }
  for (const name of [...REQUIRED, ...USUAL]) {
    const [path] = findPrograms(name);
    if (path) root.copyProgram(path);
  }
}
