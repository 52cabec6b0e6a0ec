import { describe, expect, it } from "vitest";
import { recordedHost } from "../../../e2e/vm/fixtures";
import type { ControllerName, EngineFacts } from "../../contract";
import { diagnose } from "./diagnose";
import type { HostReading } from "./reading";

const SLICE = "/sys/fs/cgroup/user.slice/user-1000.slice";
const DROP_INS = "/etc/systemd/system/user@.service.d/";
const RESTART = [
  "sudo systemctl daemon-reload",
  "sudo systemctl restart user@1000.service",
  "systemctl --user start docker.service",
];

const about = (reading: HostReading, name: ControllerName) =>
  diagnose(reading, "").controllers.find((controller) => controller.name === name)!;

interface Changes extends Partial<Pick<HostReading, "readFrom" | "sameUser">> {
  /** Null removes a file. */
  files?: Record<string, string | null>;
  facts?: Partial<EngineFacts>;
  /** What the daemon believes that it lacks. */
  lacks?: ControllerName[];
}

function constructed(from: string, { files, facts, lacks, ...rest }: Changes): HostReading {
  const base = recordedHost(from);
  const entries = Object.entries({ ...base.files, ...files }).filter(([, text]) => text !== null);
  for (const name of lacks ?? []) Object.assign(base.account!.supports, { [name]: false });
  return {
    ...base,
    ...rest,
    facts: { ...base.facts, ...facts },
    files: Object.fromEntries(entries) as HostReading["files"],
  };
}

describe("hosts recorded from the VM", () => {
  it.for(["system", "rootless", "podman"])("finds no fault on the healthy %s engine", (name) => {
    expect(diagnose(recordedHost(name), "").controllers.filter(({ status }) => status !== "available")).toEqual([]);
  });

  it("blames systemd, not the kernel, for a controller that is not delegated", () => {
    const reading = recordedHost("rootless-undelegated");
    const missing = diagnose(reading, "").controllers.filter(({ status }) => status === "missing");
    expect(missing.map(({ name }) => name)).toEqual(["cpu", "cpuset", "io"]);
    expect(missing[0]).toMatchObject({
      lostAt: "user-1000.slice",
      engineSays: expect.stringContaining("your kernel does not support") as unknown,
      cause: { message: "The kernel has the cpu controller; systemd has not delegated it to user 1000." },
    });
    expect(missing[0]?.fix?.commands).toEqual([
      "sudo mkdir -p /etc/systemd/system/user@.service.d",
      `printf '[Service]\\nDelegate=cpu cpuset io memory pids\\n' | sudo tee ${DROP_INS}delegate.conf`,
      ...RESTART,
    ]);
    expect(missing[0]?.fix?.warning).toContain("stops all of that user's containers and services");
  });

  it("finds the same fault under Podman, whose own account says nothing", () => {
    const { cause, fix, engineSays } = about(recordedHost("podman-undelegated"), "cpu");
    expect([cause?.code, fix?.commands.at(-1)]).toEqual(["not-delegated", "systemctl --user start podman.socket"]);
    expect(engineSays).toBeNull();
  });

  it("leaves out the drop-in once it is written", () => {
    const { cause, fix } = about(recordedHost("rootless-reloaded"), "cpu");
    expect([cause?.code, fix?.commands]).toEqual(["delegation-pending", RESTART]);
  });

  it("asks only for the daemon's restart once the controllers have arrived", () => {
    expect(about(recordedHost("rootless-not-restarted"), "cpu")).toMatchObject({
      status: "restart-needed",
      lostAt: "dockerd",
      fix: { commands: ["systemctl --user restart docker.service"] },
    });
  });

  it("finds a controller that the boot line turns off", () => {
    expect(about(recordedHost("memory-disabled"), "memory")).toMatchObject({
      lostAt: "root",
      cause: { code: "disabled-at-boot" },
      fix: { summary: expect.stringContaining("remove cgroup_disable=memory") as unknown },
    });
  });
});

describe("hosts constructed from those recordings", () => {
  it("blames the kernel when it was built without CFS quotas, as a Synology's is", () => {
    const files = {
      "/proc/cgroups": "cpu\t3\t40\t1",
      "/proc/self/mountinfo": "30 25 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu",
    };
    const synology = constructed("system", { files, facts: { cgroupVersion: 1 }, lacks: ["cpu"] });
    const cpu = about(synology, "cpu");
    expect(cpu.engineSays).toBe(about(recordedHost("rootless-undelegated"), "cpu").engineSays);
    expect(cpu.cause).toEqual({
      code: "absent-from-kernel",
      message: expect.stringContaining("CONFIG_CFS_BANDWIDTH") as unknown,
    });
    expect(JSON.stringify(cpu)).not.toMatch(/delegat|systemd/i);

    synology.files["/sys/fs/cgroup/cpu/cpu.cfs_quota_us"] = "-1";
    synology.account!.supports.cpu = true;
    expect(about(synology, "cpu").status).toBe("available");
  });

  it("gives a rootless engine no delegation advice when the kernel has nothing to delegate", () => {
    const files = { "/sys/fs/cgroup/cgroup.controllers": "memory pids", "/proc/cgroups": "" };
    expect(about(constructed("rootless-undelegated", { files }), "cpu").cause?.code).toBe("absent-from-kernel");
  });

  it.for([
    [
      { "/boot/firmware/cmdline.txt": "console=tty1 root=PARTUUID=1" },
      "sudo sed -i -e 's/ *cgroup_disable=memory//' -e '1 s/$/ cgroup_enable=memory/' /boot/firmware/cmdline.txt",
    ],
    [{ "/etc/redhat-release": "Fedora" }, "sudo grubby --update-kernel=ALL --remove-args=cgroup_disable=memory"],
    [
      { "/etc/default/grub": 'GRUB_CMDLINE_LINUX="cgroup_disable=memory"' },
      "sudo sed -i 's/ *cgroup_disable=memory//' /etc/default/grub",
    ],
  ] as const)("edits the boot line where %j keeps it", ([files, command]) => {
    const { commands } = about(constructed("memory-disabled", { files }), "memory").fix!;
    expect([commands[0], commands.at(-1)]).toEqual([command, "sudo reboot"]);
  });

  it("finds a kernel that does not count swap", () => {
    const swapFiles = Object.keys(recordedHost("system").files).filter((path) => path.endsWith("memory.swap.max"));
    const files = { ...Object.fromEntries(swapFiles.map((path) => [path, null])), "/etc/default/grub": "" };
    const reading = constructed("system", { files, facts: { kernelVersion: "5.4.0-200-generic" }, lacks: ["swap"] });
    expect(about(reading, "memory").status).toBe("available");
    expect(about(reading, "swap").cause?.code).toBe("no-swap-accounting");
    expect(about(reading, "swap").fix?.commands[0]).toContain("swapaccount=1");
  });

  it("gives the driver none one fix on cgroup v2 and another on v1", () => {
    const on = (cgroupVersion: 1 | 2) =>
      about(constructed("rootless", { facts: { cgroupDriver: "none", cgroupVersion } }), "pids");
    expect([on(1).cause?.code, on(2).cause?.code]).toEqual(["no-cgroup-driver", "no-cgroup-driver"]);
    expect(on(1).fix?.summary).toContain("systemd.unified_cgroup_hierarchy=1");
    expect(on(2).fix?.commands).toContain("sudo loginctl enable-linger 1000");
  });

  it("does not believe a daemon that has lost a controller since it started", () => {
    const files = {
      [`${SLICE}/cgroup.controllers`]: "memory pids",
      [`${SLICE}/user@1000.service/cgroup.controllers`]: "memory pids",
      [DROP_INS]: null,
    };
    expect(about(constructed("rootless", { files }), "cpu").cause?.code).toBe("delegation-removed");
  });

  it("knows that rootless Docker drops cpuset unless it has cpu", () => {
    const files = { [`${SLICE}/user@1000.service/cgroup.controllers`]: "cpuset memory pids" };
    expect(about(constructed("rootless-undelegated", { files }), "cpuset").cause?.code).toBe("cpuset-needs-cpu");
  });

  it("knows a daemon in a container that was not given the controller", () => {
    const files = { "/sys/fs/cgroup/cgroup.controllers": "memory pids", "/sys/fs/cgroup/cgroup.type": "domain" };
    expect(about(constructed("system", { files }), "cpu").cause?.code).toBe("withheld-by-outer-host");
  });

  it.for<[string, ControllerName, string, Changes]>([
    ["no-user-session", "cpu", "rootless", { facts: { cgroupDriver: "cgroupfs" } }],
    ["not-mounted", "pids", "system", { facts: { cgroupVersion: 1 } }],
    [
      "held-by-cgroup-v1",
      "cpu",
      "system",
      { files: { "/sys/fs/cgroup/cgroup.controllers": "memory pids", "/proc/cgroups": "cpu\t3\t40\t1" } },
    ],
    ["seccomp-unsupported", "seccomp", "system", { facts: { seccomp: "unsupported" } }],
  ])("finds %s", ([code, name, from, changes]) => {
    expect(about(constructed(from, changes), name).cause?.code).toBe(code);
  });

  it("addresses the engine's user when someone else is reading", () => {
    expect(about(constructed("rootless-not-restarted", { sameUser: false }), "cpu").fix?.commands).toEqual([
      "sudo -u '#1000' env XDG_RUNTIME_DIR=/run/user/1000 systemctl --user restart docker.service",
    ]);
  });

  it("does not call a controller available when nothing could be read", () => {
    expect(about(constructed("podman", { readFrom: "engine" }), "cpu").status).toBe("unknown");
  });

  describe("with a drop-in of the operator's", () => {
    const withDropIn = (name: string, text: string) =>
      about(constructed("rootless-undelegated", { files: { [DROP_INS]: name, [DROP_INS + name]: text } }), "cpu");

    it.for([
      "[Service]\r\nDelegate=cpu cpuset io memory pids\r\n",
      "\uFEFF[Service]\nDelegate = yes",
      '# ours\n  [Service]\n  Delegate=memory \\\n    "cpu"\n',
    ])("sees that %j delegates cpu", (text) => {
      expect(withDropIn("delegate.conf", text).cause?.code).toBe("delegation-pending");
    });

    it.for([
      "Delegate=cpu",
      "[Service]\n#Delegate=cpu",
      "[Service]\nDelegate=cpuset",
      "[Service]\nDelegate=cpu\nDelegate=",
    ])("sees that %j does not, and writes a new file that comes after it", (text) => {
      const { cause, fix } = withDropIn("delegate.conf", text);
      expect([cause?.code, fix?.commands[1]]).toEqual(["not-delegated", expect.stringMatching(/delegate_all\.conf$/)]);
    });
  });
});
