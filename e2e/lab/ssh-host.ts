import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findPrograms } from "../../lib/images/find-programs";
import { output } from "../../scripts/setup/commands";

/**
 * Puts an `ssh` in `folder` that knows three hosts: `box`, `unknown-box`, whose key it has not seen, and `locked-box`,
 * which takes none of its keys. Each is an sshd on a pipe, so no port is opened and no one's ~/.ssh is read.
 */
export async function makeSshHosts(folder: string): Promise<string> {
  mkdirSync(folder, { recursive: true });
  // As root, sshd will not start without this empty folder.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  for (const key of ["host", "user"]) {
    await output("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, key)]);
  }
  const files = {
    sshd_config: `HostKey ${folder}/host\nAuthorizedKeysFile ${folder}/user.pub\nStrictModes no\nUsePAM yes`,
    known_hosts: `box,locked-box ${readFileSync(join(folder, "host.pub"), "utf8")}`,
    ssh_config: `IdentitiesOnly yes
      UserKnownHostsFile ${folder}/known_hosts
      ProxyCommand ${findPrograms("sshd")[0]} -i -f ${folder}/sshd_config
      Host box
        IdentityFile ${folder}/user
      Host locked-box
        IdentityFile ${folder}/host`,
    ssh: `#!/bin/sh\nexec ${findPrograms("ssh")[0]} -F ${folder}/ssh_config "$@"`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), `${text}\n`, { mode: 0o700 });
  return folder;
}
