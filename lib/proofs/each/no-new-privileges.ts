import { SANDBOX_UID } from "../../limits/each/user";
import { failed, passed, stopped, type Trial } from "../trial";

export const noNewPrivileges: Trial = {
  load: "Runs a setuid program that belongs to another user",
  // The kernel ignores the setuid bit whoever the owner is, so nothing need become root. The copy keeps its name
  // for BusyBox's sake, and is on the root file system because scratch space is mounted nosuid.
  code: `cat /proc/self/exe >/etc/cat && chown ${SANDBOX_UID} /etc/cat && chmod 4755 /etc/cat || exit
[ -u /etc/cat ] && /etc/cat /proc/self/status
`,
  shared: { user: null, readOnlyRoot: null, capabilities: ["CHOWN", "FOWNER"] },
  limited: () => ({ noNewPrivileges: true }),

  observe(execution) {
    const effectiveUid = /^Uid:\s+0\s+(\d+)/m.exec(execution.stdout)?.[1];
    if (effectiveUid === undefined) return failed(execution);
    return effectiveUid === "0" ? stopped("Setuid bit ignored") : passed(`Became uid ${effectiveUid}`);
  },
};
