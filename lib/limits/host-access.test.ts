import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { HOLDING, mounts, record, status, type Facts } from "./fixtures/evidence";
import { asked, expected, observed } from "./fixtures/judged";
import { formatBinds, parseBinds } from "./parse/binds";

const holding = HOLDING[2];
const bound = (Source: string, RW = false): Facts => ({
  "inspect/Mounts": JSON.stringify([{ Type: "bind", Source, Destination: "/in", RW }]),
});

describe("a container that reaches its host", () => {
  it.each<[string, Facts]>([
    ["Has the Docker socket: it can lift any limit here.", bound("/var/run/docker.sock")],
    ["the Podman socket", bound("/run/user/1000/podman/podman.sock")],
    ["the Docker socket and the host's /run", bound("/var/run/")],
    ["the Docker socket and the host's /", bound("/")],
    ["the engine's socket", { ...bound("/srv"), "host/sockets": "/srv/engine/api" }],
    ["the folder of an engine's socket", bound("/run/user/1000")],
    ["the host's /etc.", bound("/etc")],
    ["the host's /proc.", bound("/proc")],
    ["the host's /sys/fs/cgroup", bound("/sys/fs/cgroup")],
    ["the host's /var/lib/docker/containers", bound("/var/lib/docker/containers")],
    ["the host's /home/ada/.ssh", bound("/home/ada/.ssh")],
    ["the host's /Users/ada", bound("/host_mnt/Users/ada")],
    ["the host's /usr/local/bin", bound("/usr/local/bin", true)],
    ["the host's processes", record({ PidMode: "host" })],
    ["the host's IPC namespace", record({ IpcMode: "host" })],
    ["the host's network", record({ NetworkMode: "host" })],
    ["Has --privileged: it can lift any limit here.", record({ Privileged: true })],
    ["the device /dev/dri", record({ Devices: [{ PathOnHost: "/dev/dri" }] })],
    ["GPUs", record({ DeviceRequests: [{ Count: -1 }] })],
    ["the capability SYS_ADMIN", record({ CapAdd: ["cap_sys_admin"] })],
  ])("by its record is not set, and flagged only under an expectation: %s", (words, facts) => {
    const summary = expect.stringContaining(words);
    expect(observed("hostAccess", holding, facts)).toMatchObject({ status: "not-set", flagged: false, summary });
    expect(expected("hostAccess", holding, facts)).toMatchObject({ flagged: true, summary });
    expect(asked("hostAccess", holding, facts).status).toBe("not-enforced");
  });

  it.each<[string, Facts]>([
    ["the host's /etc", { ...bound("/srv/link"), "proc/binds": '"/etc" at "/in" ro' }],
    ["the host's network", { "proc/namespaces": "pid own\nipc own\nnet host" }],
    ["the Docker socket", mounts("ro", "130 103 0:25 /docker.sock /s ro - tmpfs tmpfs rw")],
    ["a writable /sys/fs/cgroup", mounts("ro", "130 103 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup rw")],
    ["the host's /proc", mounts("ro", "130 103 0:24 / /host/proc ro - proc proc rw")],
    ["the host's /dev/sda", mounts("ro", "130 103 0:6 /sda /disk rw - devtmpfs udev rw")],
    ["the devices b 8:0 rw", { "cgroup/devices.list": "c 1:3 rwm\nb *:* m\nb 8:0 rw" }],
    ["the capability SYS_MODULE", status({ CapBnd: "0000000000010000" })],
  ])("by the kernel alone is found too: %s", (words, facts) => {
    const summary = expect.stringContaining(words);
    expect(observed("hostAccess", holding, facts)).toMatchObject({ status: "not-set", flagged: false, summary });
    expect(expected("hostAccess", holding, facts)).toMatchObject({ flagged: true, summary });
  });
});

it.each([
  ["/srv/app/data", true],
  ["/home/ada/project", true],
  ["/root/stack/data", true],
  ["/var/lib/postgresql", true],
  ["/var/lib/docker/volumes/db/_data", true],
  ["/etc/nginx/conf.d", true],
  ["/etc/localtime", false],
  ["/usr/share/zoneinfo/Asia/Kathmandu", true],
  ["/etc/passwd", false],
  ["/dev/null", true],
])("takes %s for an ordinary folder", (path, writable) => {
  expect(expected("hostAccess", holding, bound(path, writable)).status).toBe("enforced");
});

it("does not pass a joined namespace that it could not read", () => {
  const joined = record({ NetworkMode: "container:c347" });
  expect(observed("hostAccess", holding, joined).status).toBe("enforced");
  expect(observed("hostAccess", holding, joined, { "proc/namespaces": undefined }).status).toBe("unverified");
});

it("reads back any path that it wrote, and never throws on other text", () => {
  const path = fc.string({ unit: fc.constantFrom(...'/a "\\\n\té😀') }).map((text) => `/${text}`);
  const binds = fc.array(fc.record({ hostPath: path, path, readOnly: fc.boolean() }, { noNullPrototype: true }));
  const property = fc.property(binds, fc.string({ unit: "binary" }), (written, noise) => {
    expect(parseBinds(formatBinds(written))).toEqual(written);
    expect(parseBinds(`"${noise}" at "${noise}" ro`).length).toBeLessThan(2);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
