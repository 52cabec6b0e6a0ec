import { describe, expect, it } from "vitest";
import { cgroupPlaces } from "./cgroup-place";

const ID = "c3471f74".repeat(8);
const unified = (root = "/", path = "/sys/fs/cgroup"): string => `35 24 0:30 ${root} ${path} rw - cgroup2 cgroup2 rw`;
const legacy = (controllers: string, root = "/", path = `/sys/fs/cgroup/${controllers}`): string =>
  `37 36 0:33 ${root} ${path} rw - cgroup cgroup rw,${controllers}`;
const places = (membership: string[], ...mounts: string[]) =>
  cgroupPlaces(membership.join("\n"), mounts.join("\n"), ID);

describe("on cgroup v2", () => {
  const scope = `/system.slice/docker-${ID}.scope`;

  it("finds the container's cgroup and those above it", () => {
    const found = places([`0::${scope}`], unified());
    expect(found).toMatchObject({ version: 2, namesContainer: true });
    expect(found.of("cpu.max")).toMatchObject({
      own: `/sys/fs/cgroup${scope}`,
      above: ["/sys/fs/cgroup/system.slice", "/sys/fs/cgroup"],
    });
  });

  it("follows crun's child cgroup, but none that the container made", () => {
    expect(places([`0::${scope}/container`], unified()).of("cpu.max")?.own).toBe(`/sys/fs/cgroup${scope}/container`);
    expect(places([`0::${scope}/init.scope`], unified()).of("cpu.max")?.own).toBe(`/sys/fs/cgroup${scope}`);
  });

  it("does not take a shared cgroup for the container's", () => {
    const found = places(["0::/user.slice/session-1.scope"], unified());
    expect(found.namesContainer).toBe(false);
    expect(found.of("cpu.max")?.own).toBeNull();
  });

  it("is not misled by a stray v1 hierarchy", () => {
    const found = places(["1:devices:/", `0::${scope}`], unified(), legacy("devices", "/", "/mnt/devices"));
    expect(found.version).toBe(2);
  });

  it.each([
    ["a path outside its cgroup namespace", `0::/../..${scope}`, unified()],
    ["a mount from outside its cgroup namespace", `0::/docker/${ID}`, unified("/../..")],
    ["a mount of another part", `0::${scope}`, unified("/user.slice")],
    ["no mount", `0::${scope}`, ""],
  ])("sees nothing through %s", (_, line, mount) => {
    expect(places([line], mount).of("cpu.max")).toBeUndefined();
  });
});

describe("on cgroup v1", () => {
  const membership = [
    `3:cpu,cpuacct:/docker/${ID}`,
    "2:pids:/user.slice",
    `1:memory:/docker/${ID}`,
    `0::/docker/${ID}`,
  ];
  const mounts = [legacy("cpu,cpuacct"), legacy("pids"), unified("/", "/sys/fs/cgroup/unified")];

  it("tells apart its own, a shared, an unseen and an absent hierarchy", () => {
    const found = places(membership, ...mounts);
    expect(found.version).toBe(1);
    expect(found.of("cpuacct.usage")?.own).toBe(`/sys/fs/cgroup/cpu,cpuacct/docker/${ID}`);
    expect(found.of("pids.max")?.own).toBeNull();
    expect(found.of("memory.stat")).toBeUndefined();
    expect(found.of("blkio.throttle.read_bps_device")).toBeNull();
  });

  it("prefers the usual mount to a later copy", () => {
    const copies = [legacy("cpu,cpuacct", "/docker/other", "/a"), legacy("cpu,cpuacct", "/", "/srv/chroot/cpu")];
    expect(places(membership, ...mounts, ...copies).of("cpu.stat")?.own).toMatch(/^\/sys\/fs\/cgroup\/cpu,cpuacct/);
  });
});
