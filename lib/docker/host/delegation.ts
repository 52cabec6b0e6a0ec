import { CGROUP_CONTROLLERS, words, type HostFiles } from "./reading";

/** In systemd's order: a file in an earlier folder hides one of the same name in a later one. */
const UNIT_PATH = ["/etc/systemd/system", "/run/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"];
export const DROP_IN_FOLDER = "/etc/systemd/system/user@.service.d";

export function unitFolders(uid: number): string[] {
  return UNIT_PATH.flatMap((folder) => [`${folder}/user@${uid}.service.d/`, `${folder}/user@.service.d/`]);
}

function dropIns(files: HostFiles, uid: number): string[] {
  const byName = new Map<string, string>();
  for (const folder of unitFolders(uid)) {
    const names = files[folder]?.split("\n").filter((name) => name.endsWith(".conf")) ?? [];
    for (const name of names) if (!byName.has(name)) byName.set(name, folder + name);
  }
  return [...byName].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, path]) => path);
}

const UNITS = UNIT_PATH.map((folder) => `${folder}/user@.service`);

export function unitFiles(files: HostFiles, uid: number): string[] {
  return [...UNITS, ...dropIns(files, uid)];
}

/** The values of a unit file's Delegate= lines. As in systemd, only those under [Service] count. */
function delegateValues(text: string): string[] {
  let section = "";
  const lines = text.replace(/^\s*[#;].*$/gm, "").replace(/\\\r?\n/g, " ");
  return lines.split(/\r\n?|\n/).flatMap((line) => {
    section = /^\[(.*)\]$/.exec(line.trim())?.[1] ?? section;
    const value = /^Delegate\s*=(.*)$/.exec(line.trim())?.[1];
    return section === "Service" && value !== undefined ? [value.trim()] : [];
  });
}

/** Each controller that the unit files on disk delegate, with the file that does it. */
export function configuredDelegation(files: HostFiles, uid: number): Map<string, string> {
  const delegated = new Map<string, string>();
  const unit = UNITS.filter((path) => path in files).slice(0, 1);
  for (const path of [...unit, ...dropIns(files, uid)]) {
    for (const value of delegateValues(files[path] ?? "")) {
      // Lists add up. An empty value or "no" starts afresh, and "yes" is every controller.
      if (/^(|0|no?|f|false|off)$/i.test(value)) delegated.clear();
      const names = /^(1|y|yes|t|true|on)$/i.test(value) ? CGROUP_CONTROLLERS : words(value.replace(/["']/g, ""));
      for (const name of names) delegated.set(name, path);
    }
  }
  return delegated;
}

/** A path for a new drop-in that overwrites no file, and that no later one overrides. */
export function newDropIn(files: HostFiles, uid: number | null): string {
  const rivals = (uid === null ? [] : dropIns(files, uid)).map((path) => ({
    name: path.slice(path.lastIndexOf("/") + 1),
    delegates: delegateValues(files[path] ?? "").length > 0,
  }));
  let name = "delegate.conf";
  for (const rival of rivals) {
    // "_" sorts after the "." of ".conf".
    if (rival.name === name || (rival.name > name && rival.delegates))
      name = rival.name.replace(/\.conf$/, "_all.conf");
  }
  return `${DROP_IN_FOLDER}/${name}`;
}
