import { fix, shellQuote, type Fix } from "../../contract";
import { DROP_IN_FOLDER, newDropIn } from "./delegation";
import { CGROUP_CONTROLLERS, type HostReading } from "./reading";

export const STOPS_CONTAINERS = "The restart stops this engine's containers, unless live-restore is on.";

/** `systemctl` for the manager that runs the engine, in a form that works for whoever is reading. */
function systemctl({ facts, uid, sameUser }: HostReading): string {
  if (!facts.rootless) return "sudo systemctl";
  if (sameUser || uid === null) return "systemctl --user";
  return `sudo -u '#${uid}' env XDG_RUNTIME_DIR=/run/user/${uid} systemctl --user`;
}

function engineUnit({ facts }: HostReading): string {
  return facts.product === "podman" ? "podman.socket" : "docker.service";
}

export function restartCommand(reading: HostReading): string {
  return `${systemctl(reading)} restart ${engineUnit(reading)}`;
}

export function restartFix(reading: HostReading): Fix {
  return fix("Restart the engine. Nothing else is needed.", [restartCommand(reading)], STOPS_CONTAINERS);
}

/** A reload alone was enough on systemd 249. On 257 the controllers arrive only with a new user manager. */
export function applyDelegationFix(reading: HostReading): Fix {
  const unit = `user@${reading.uid ?? "$(id -u)"}.service`;
  return fix(
    "Reload systemd and restart the user's service manager.",
    [
      "sudo systemctl daemon-reload",
      `sudo systemctl restart ${unit}`,
      `${systemctl(reading)} start ${engineUnit(reading)}`,
    ],
    `Restarting ${unit} stops all of that user's containers and services, and ends their desktop session. Logins over ssh stay.`,
  );
}

export function delegateFix(reading: HostReading): Fix {
  const { commands, warning } = applyDelegationFix(reading);
  const path = shellQuote(newDropIn(reading.files, reading.uid));
  const write = `printf '[Service]\\nDelegate=${CGROUP_CONTROLLERS.join(" ")}\\n' | sudo tee ${path}`;
  const summary = "Tell systemd to delegate the controllers, then restart the user's service manager.";
  return fix(summary, [`sudo mkdir -p ${DROP_IN_FOLDER}`, write, ...commands], warning);
}

/** A rootless engine gets its cgroups from the user's service manager, over that user's D-Bus. */
export function userSessionFix(reading: HostReading): Fix {
  const setting =
    reading.facts.product === "podman"
      ? "no cgroup_manager setting in containers.conf"
      : "no native.cgroupdriver setting in daemon.json";
  return fix(
    `Run the engine as a systemd user service, with the user's D-Bus (dbus-user-session on Debian) and ${setting}.`,
    [
      `sudo loginctl enable-linger ${reading.uid ?? '"$(id -u)"'}`,
      `${systemctl(reading)} start dbus.socket`,
      restartCommand(reading),
    ],
    STOPS_CONTAINERS,
  );
}
