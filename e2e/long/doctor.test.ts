import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { DoctorReport } from "../../lib/cli/doctor/report";
import { lacks, privateEngine, sharedEngine, TEST_IMAGE } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { CLI } from "../lab/server";

function doctor(env: Record<string, string>, ...flags: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(
      process.execPath,
      [CLI, "doctor", ...flags],
      { env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

describe("limitproof doctor", () => {
  it("exits 0 on the strength of a verified sandbox, and leaves nothing behind", async () => {
    const engine = await sharedEngine("ok");
    const TMPDIR = mkdtempSync(join(runFolder(), "doctor-"));
    const { code, stdout } = await doctor({ DOCKER_HOST: engine.url, TMPDIR }, "--json", "--image", TEST_IMAGE);
    const { strict } = (JSON.parse(stdout) as DoctorReport).engines[0]!;
    expect(code).toBe(0);
    expect(strict).toMatchObject({ enforceable: true, basis: "sandbox", image: TEST_IMAGE });
    expect(strict?.verdicts.filter(({ status }) => status === "enforced")).toHaveLength(13);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  it.skipIf(lacks("lab"))("exits 1 when one of two engines cannot, and says where the controller is lost", async () => {
    const [ok, broken] = [await sharedEngine("ok"), await sharedEngine("no-cpu")];
    const { code, stdout } = await doctor({}, "--engine", `ok=${ok.url}`, "--engine", `broken=${broken.url}`);
    const [first, second] = stdout.split(/^broken /m);
    expect(code).toBe(1);
    expect(first).toContain("strict can be enforced: 13 limits held");
    expect(second).toMatch(/dockerd +LOST +yes/);
    expect(second).toContain('Docker words it as: "NanoCPUs can not be set');
    expect(second).toContain("Fix: Start the daemon where /sys/fs/cgroup/cpu");
    expect(second).toContain("strict cannot be enforced");
  });

  it.skipIf(lacks("lab"))("goes by the diagnosis when there is no image, and says so", async () => {
    const engines = await Promise.all([[], ["pids"]].map((hide) => privateEngine({ hide, image: false })));
    const flags = engines.flatMap(({ url }, index) => ["--engine", `e${index}=${url}`]);
    const { code, stdout } = await doctor({}, ...flags).finally(() => Promise.all(engines.map((each) => each.down())));
    const [healthy, broken] = stdout.split(/^e1 /m);
    expect(code).toBe(1);
    expect(healthy).toContain("No sandbox confirmed it");
    expect(broken).toMatch(/strict cannot be enforced\.\s+It needs pids/);
  });

  it("exits 2 when no engine answers", async () => {
    const url = `unix://${runFolder()}/absent.sock`;
    const { code, stdout } = await doctor({ DOCKER_HOST: url });
    expect([code, stdout]).toEqual([2, expect.stringContaining(`Nothing listens at ${runFolder()}/absent.sock`)]);
  });
});
