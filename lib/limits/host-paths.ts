import { isWithin } from "./mounts";

/** Where engines keep their sockets, for a host whose files cannot be looked at. */
export const USUAL_SOCKETS = ["/run/docker.sock", "/run/podman/podman.sock", "/run/containerd/containerd.sock"];

const SOCKET_NAME = /(?:^|\/)(docker|podman|containerd|crio)(?:[.-]\w+)?\.sock$/;
const SOCKET_OWNERS: Record<string, string> = { docker: "Docker", podman: "Podman", crio: "CRI-O" };
/** A rootless engine and Docker Desktop keep their sockets in a folder of the user's. */
const USER_SOCKET_FOLDERS = /^\/run\/user\/\d+(\/podman)?$|\/\.docker\/(run|desktop)$/;

/** System folders that matter as a whole. What lies deeper in them is as often a service's own settings or data. */
const WHOLE = /^\/(|etc|usr|var|var\/(lib|log)|root|run|run\/user|(home|Users)(\/[^/]+)?)$/;
/** Any part of these shows the host's kernel, its credentials or its other containers. */
const ANY_PART = [
  /^\/(proc|sys|dev|boot|(usr\/)?lib\/modules)(\/|$)/,
  /^\/run\/(dbus|systemd|udev|containerd|docker|podman)(\/|$)/,
  /^\/etc\/(g?shadow|sudoers(\.d)?|ssh|cron[^/]*|systemd|docker)(\/|$)/,
  /^\/var\/lib\/(docker|containerd|containers)(\/|$)/,
  /\/\.ssh(\/|$)/,
];
/** The host runs or trusts what is in these, so writing there takes it over. */
const WHEN_WRITABLE = /^(\/usr(\/local)?)?\/(s?bin|lib(32|64|exec)?)(\/|$)|^\/etc\/(passwd|group|ld\.so[^/]*)(\/|$)/;
const ORDINARY = /\/volumes\/[^/]+\/_data(\/|$)|^\/dev\/(null|zero|full|u?random|tty|shm\/.+)$/;

/** One spelling for each place: /var/run is a link to /run, and Docker Desktop puts a prefix before a Mac's paths. */
export function plainPath(path: string): string {
  return path
    .replace(/^\/host_mnt(?=\/)/, "")
    .replace(/^\/var\/run(?=\/|$)/, "/run")
    .replace(/(.)\/+$/, "$1");
}

/** "the Docker socket", if a mount of this host path holds an engine's socket. Read-only makes no difference to one. */
export function socketAt(path: string, sockets: readonly string[]): string | null {
  const socket = SOCKET_NAME.test(path) ? path : sockets.find((each) => isWithin(plainPath(each), path));
  if (socket === undefined) return USER_SOCKET_FOLDERS.test(path) ? "the folder of an engine's socket" : null;
  const owner = SOCKET_NAME.exec(socket)?.[1];
  return owner ? `the ${SOCKET_OWNERS[owner] ?? owner} socket` : "the engine's socket";
}

/** Whether a host path is part of the system, as opposed to an ordinary data folder. */
export function isSystemPath(path: string, writable: boolean): boolean {
  if (ORDINARY.test(path)) return false;
  return WHOLE.test(path) || ANY_PART.some((part) => part.test(path)) || (writable && WHEN_WRITABLE.test(path));
}
