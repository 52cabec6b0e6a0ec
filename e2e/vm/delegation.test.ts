import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { Client } from "../../lib/client";
import { startServer } from "../lab/server";
import { bootGuest } from "./boot-guest";
import { guestDoctor, NO_POOL, startGuestServer } from "./guest-app";
import { HAND_OVER, RELOAD, UNDO_DELEGATION, WRITE_DROP_IN } from "./host-changes";
import { BASIC_LIMITS, BUSY_LOOPS, SLEEP, SPIN } from "./loads";
import { controller, cpuPercent, exceptions, observe } from "./probes";
import { playStory, shipStory } from "./story";
import { SOCKETS, type Vm } from "./vm";
import { restartEngineBy, untilReachable } from "./waits";

let vm: Vm;
let client: Client;

beforeAll(async () => {
  vm = await bootGuest();
  await vm.run(`docker context use rootless`);
  const server = await startGuestServer(vm, NO_POOL);
  client = server.client;
  await untilReachable(client, "rootless", "default");
  return () => server.stop();
});

const cpu = () => controller(client, "rootless", "cpu");
const restartBy = (commands: string[]) => restartEngineBy(vm, client, "rootless", commands);

// One story: each test starts from the host that the one before it left.
describe("a rootless daemon with only memory and pids delegated", () => {
  it("is found beside the system daemon, and its chain shows where cpu is lost", async () => {
    const engines = await client.listEngines();
    const { isDefault, hosts, facts } = engines.find(({ name }) => name === "rootless")!;
    expect([isDefault, facts?.warnings.length]).toEqual([true, 10]);
    expect(hosts[0]?.chain.at(-2)).toMatchObject({ name: "user@1000.service", controllers: ["memory", "pids"] });
    expect(await cpu()).toMatchObject({ status: "missing", lostAt: expect.stringMatching(/^user.*slice$/) });
    expect(await controller(client, "default", "cpu")).toMatchObject({ status: "available" });
  });

  it("refuses strict code with the real cause, while the system daemon runs it", async () => {
    const refused = await client.run({ code: "print(6*7)" });
    expect(refused).toMatchObject({ outcome: "refused", stdout: "", cause: { code: "not-delegated" } });
    expect(refused.cause?.message).toContain("The kernel has the cpu controller; systemd has not delegated it");
    expect(exceptions(refused)).toEqual({
      cpu: "not-enforced",
      cpuset: "not-set",
      io: "not-set",
      openFiles: "not-set",
    });
    const { engineSays } = (await cpu())!;
    await expect(vm.docker("rootless", `run --cpus 0.5 ${SLEEP}`)).rejects.toThrow(engineSays!);
    expect(await client.run({ code: "print(6*7)", engine: "default" })).toMatchObject({ stdout: "42\n" });
  });

  it("gives the same cause from afar, for Docker and for Podman", async () => {
    await vm.run("systemctl --user start podman.socket");
    const engines = {
      rootless: { url: await vm.forwardEngine("rootless") },
      podman: { url: await vm.forwardEngine("podman") },
    };
    const remote = await startServer({ engines, config: NO_POOL });
    onTestFinished(async () => {
      await remote.stop();
      await vm.run(`systemctl --user stop podman.socket podman && rm -f ${SOCKETS.podman}`);
    });
    await untilReachable(remote.client, "rootless", "podman");
    for (const engine of Object.keys(engines)) {
      const refused = await remote.client.run({ code: "print(6*7)", engine });
      expect(refused, refused.summary).toMatchObject({ outcome: "refused", cause: { code: "not-delegated" } });
      expect(exceptions(refused)).toEqual({
        cpu: "not-enforced",
        cpuset: "not-set",
        io: "not-set",
        openFiles: "not-set",
      });
      expect(refused.fix?.commands).toContain("sudo systemctl restart user@1000.service");
    }
  });

  it("shows a runaway above 150% where docker stats says 0", async () => {
    const sandbox = await observe(vm, client, "rootless", `${BASIC_LIMITS} ${SPIN}`);
    const stats = `stats --no-stream --format {{.CPUPerc}} ${sandbox.containerId}`;
    expect(await vm.docker("rootless", stats)).toBe("0.00%");
    expect(await cpuPercent(client, sandbox.activeExecutionIds[0]!)).toBeGreaterThan(150);
    expect(await client.getSandbox(sandbox.id)).toMatchObject({
      flagged: false,
      sample: { sources: { cpu: "kernel" } },
    });
  });

  it("knows a drop-in that is not in effect, which a reload and a daemon restart do not change", async () => {
    await vm.run(WRITE_DROP_IN);
    expect((await cpu())?.cause?.code).toBe("delegation-pending");
    await restartBy([RELOAD, "systemctl --user restart docker"]);
    expect((await cpu())?.cause?.code).toBe("delegation-pending");
  });

  it("asks for the daemon's restart alone once the controllers have arrived, and that is enough", async () => {
    await vm.run(HAND_OVER);
    const { status, fix } = (await cpu())!;
    expect([status, fix?.commands]).toEqual(["restart-needed", ["systemctl --user restart docker.service"]]);
    await restartBy(fix!.commands);
    expect(await client.run({ code: "print(6*7)" })).toMatchObject({ stdout: "42\n", assurance: "held" });
  });

  it("is mended by the commands that doctor prints, as printed", async () => {
    await restartBy([UNDO_DELEGATION]);
    const { exitCode, stdout } = await guestDoctor(vm, "--engine rootless");
    console.log(stdout);
    expect(exitCode).toBe(1);
    const story = await playStory(vm, client);
    if (process.env.LIMITPROOF_SHIP_STORY) shipStory(story);
    expect(story.before.refused.execution.fix?.commands).toEqual(stdout.match(/(?<=^ {8})\S.*$/gm));
    const { execution: waived } = story.before.runaway;
    expect(waived).toMatchObject({ flagged: true, assurance: "waived" });
    expect(waived.usage.cpuMs).toBeGreaterThan(1.5 * waived.usage.wallMs!);
    const { hosts, facts } = await client.recheckEngine("rootless");
    expect([facts?.warnings, hosts[0]?.controllers.filter(({ status }) => status !== "available")]).toEqual([[], []]);
    expect(await guestDoctor(vm, "--engine rootless")).toMatchObject({ exitCode: 0 });
  });

  it("then holds eight busy loops to half a core, with every limit enforced", async () => {
    const limits = { cpuset: "0", io: { writeBps: "1m" }, openFiles: 256 };
    const { id } = await client.run({ command: BUSY_LOOPS, limits, timeoutMs: 300_000, wait: false });
    const percent = await cpuPercent(client, id);
    const execution = await client.killExecution(id);
    expect(percent).toBeGreaterThan(45);
    expect(percent).toBeLessThan(60);
    expect(exceptions(execution)).toEqual({});
    expect(execution).toMatchObject({ assurance: "held", flagged: false });
  });
});
