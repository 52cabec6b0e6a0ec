import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { commandLineOf } from "../../scripts/daemon/processes";
import { lacks, privateEngine, TEST_IMAGE } from "../lab/engines";
import { forwardPort } from "../lab/forward-port";

const memoryCgroupOf = (pid: number | "self") =>
  /^\d+:memory:(.*?)\/?$/m.exec(readFileSync(`/proc/${pid}/cgroup`, "utf8"))![1];

describe.skipIf(lacks("lab"))("the lab", () => {
  it("keeps an engine off this network and its containers inside this cgroup, and leaves nothing", async () => {
    const engine = await privateEngine();
    onTestFinished(engine.down);
    const id = await engine.run(TEST_IMAGE, "sleep", "300");
    const pid = Number(await engine.docker("inspect", "--format", "{{.State.Pid}}", id));
    const cgroup = memoryCgroupOf(pid)!;
    expect(dirname(dirname(cgroup))).toBe(memoryCgroupOf("self") || "/");
    expect(readlinkSync(`/proc/${engine.pid}/ns/net`)).not.toBe(readlinkSync("/proc/self/ns/net"));

    process.kill(engine.pid, "SIGSTOP");
    await engine.down();
    expect(commandLineOf(pid)).toBe("");
    expect(existsSync(`/sys/fs/cgroup/memory${dirname(cgroup)}`)).toBe(false);
  });

  it("forwards a port from inside an engine's network", async () => {
    const engine = await privateEngine({ image: false, flags: ["--host", "tcp://127.0.0.1:2375", "--tls=false"] });
    onTestFinished(engine.down);
    const { port, close } = await forwardPort(engine.pid, 2375);
    onTestFinished(close);
    expect(await (await fetch(`http://127.0.0.1:${port}/_ping`)).text()).toBe("OK");
  });

  it("takes its engines down when the run is killed", async () => {
    const code = `const { privateEngine } = await import("./e2e/lab/engines.ts");
      const { pid } = await privateEngine({ image: false });
      console.log(JSON.stringify({ pid, folder: process.env.LIMITPROOF_LAB }));
      setTimeout(() => {}, 60_000);`;
    const run = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", code], {
      env: { ...process.env, LIMITPROOF_LAB: "" },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const { pid, folder } = JSON.parse(String(await once(run.stdout, "data")));
    expect(commandLineOf(pid)).toContain("dockerd");
    run.kill("SIGKILL");
    await expect.poll(() => existsSync(folder)).toBe(false);
    expect(commandLineOf(pid)).toBe("");
  });
});
