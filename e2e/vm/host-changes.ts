const FOLDER = "/etc/systemd/system/user@.service.d";

/** The steps of the usual advice, in the guest's shell. */
export const WRITE_DROP_IN = `sudo mkdir -p ${FOLDER} && printf '[Service]\\nDelegate=cpu cpuset io memory pids\\n' | sudo tee ${FOLDER}/delegate.conf`;
export const RELOAD = "sudo systemctl daemon-reload";

/** Setting any property makes systemd 257 hand the controllers over, as a reload alone did on 249. */
export const HAND_OVER = "sudo systemctl set-property --runtime user@1000.service TasksMax=infinity";

export const UNDO_DELEGATION = `sudo rm -rf ${FOLDER} /run/systemd/system.control && ${RELOAD} && sudo systemctl restart user@1000.service && systemctl --user start docker`;

/** Without swap on the host, a swap limit holds whatever the cgroup says. */
export const ADD_SWAP =
  "[ -e /swap ] || sudo sh -ec 'umask 077; fallocate -l 64M /swap; mkswap -q /swap; swapon /swap'";
