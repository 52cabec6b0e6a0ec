import { describe, expect, it, onTestFinished } from "vitest";
import { startCommand } from "../lab/commands";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { CLI } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

const limitproof = ({ url }: Pick<LabEngine, "url">, ...args: string[]) =>
  startCommand([process.execPath, CLI, ...args], { env: { DOCKER_HOST: url } }).ended;

it.skipIf(lacks("lab"))(
  "doctor --prove tells what holds from what is only recorded",
  { timeout: 240_000 },
  async () => {
    const { code, stdout, stderr } = await limitproof(await sharedEngine("rootless"), "doctor", "--prove");
    expect(code).toBe(1);
    expect(stderr).toContain("Proving default: 9 of 10 done");
    // With no cgroup, nothing can put these loops ahead of a busy machine's other work.
    expect(stdout).toMatch(/✗ cpu +Does not hold|\? cpu .*\n.*too little CPU.*already say that it is not enforced/);
    expect(stdout).toMatch(/✗ memory +Does not hold +Held all 64 MiB → Held all 64 MiB/);
    expect(stdout).toMatch(/✗ pids +Does not hold +Started all 48 → Started all 48/);
    expect(stdout).toMatch(/✓ readOnlyRoot +Holds +Wrote the file → Read-only file system/);
    expect(stdout).toMatch(/\? network +Inconclusive\s+This engine gives a sandbox no address/);
    expect(stdout).toMatch(/limits do not hold, 4 hold, .* and 2 are not available/);
  },
);

describe("limitproof demo", () => {
  it("ends on the two peaks, and exits 0, when the limit stops the load", async () => {
    const { code, stdout } = await limitproof(await sharedEngine("ok"), "demo", "memory", "--image", TEST_IMAGE);
    expect(code).toBe(0);
    expect(stdout).toMatch(/No memory limit\n +1 s █*.*Limited to 128 MiB\n.*at its 128 MiB memory limit/s);
    expect(stdout).toMatch(/\n2[5-9]\d MiB → 128 MiB of memory at the peak\n$/);
  });

  it.skipIf(lacks("lab"))("exits 1 with the cause and the fix when the engine drops the limit", async () => {
    const { code, stdout } = await limitproof(await sharedEngine("no-memory-pids"), "demo", "forks");
    expect(code).toBe(1);
    expect(stdout).toContain("64 PIDs asked, not enforced");
    expect(stdout).toMatch(/✗ Not enforced: pids\n.*Fix: Start the daemon where \/sys\/fs\/cgroup\/pids/s);
  });

  it.skipIf(lacks("lab"))("exits 1 when the limit can be read neither from the host nor from inside", async () => {
    const masked = await tamperedEngine(await sharedEngine("ok"), {
      rewrite: (path, body) => {
        if (!path.includes("/containers/create")) return null;
        const { HostConfig, ...rest } = JSON.parse(body.toString());
        return JSON.stringify({ ...rest, HostConfig: { ...HostConfig, MaskedPaths: ["/sys/fs/cgroup"] } });
      },
    });
    onTestFinished(masked.close);
    const ownPids = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];
    const demo = [process.execPath, CLI, "demo", "--image", TEST_IMAGE];
    const { code, stdout } = await startCommand([...ownPids, ...demo], { env: { DOCKER_HOST: masked.url } }).ended;
    expect(stdout).toMatch(/\? Not verified\n +cpu: /);
    expect(code).toBe(1);
  });

  it("sets what a default container may do against strict", async () => {
    const { code, stdout } = await limitproof(await sharedEngine("ok"), "demo", "defaults", "--image", TEST_IMAGE);
    expect(code).toBe(0);
    expect(stdout).toMatch(/user +Not set\. It runs as root.*\n +→ It runs as uid 65534/);
    expect(stdout).toContain("1 → 13 limits enforced");
  });

  it("shows the recording when no engine answers, and says so, but never for an engine that was named", async () => {
    const absent = { url: `unix://${runFolder()}/absent.sock` };
    const { code, stdout } = await limitproof(absent, "demo");
    expect(code).toBe(0);
    expect(stdout).toMatch(/^No engine answers, so this is a recording\..*Recorded on another host\./s);
    expect(stdout).toMatch(/NanoCPUs can not be set.*LOST.*The runaway.*Delegate=cpu.*Half a core.*throttled/s);
    expect(await limitproof(absent, "demo", "--engine", "default")).toMatchObject({ code: 1, stdout: "" });
  });
});
