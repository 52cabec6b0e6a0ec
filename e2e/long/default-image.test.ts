import { describe, expect, it, onTestFinished } from "vitest";
import { findPrograms } from "../../lib/images/find-programs";
import { STRICT } from "../../lib/policy/strict";
import { lacks, privateEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { REGISTRY, startRegistry } from "../lab/registry";
import { startServer } from "../lab/server";

const LINK_APPLETS = "for a in $(busybox --list); do [ $a = busybox ] || busybox ln -sf /bin/busybox /bin/$a; done";

/** Leaves the engine with no image, and the registry with one whose shell and tools are BusyBox's, as Alpine's are. */
async function publishStandIn(engine: LabEngine): Promise<void> {
  const tag = `${REGISTRY}/library/${STRICT.images.python}`;
  const id = await engine.docker("create", "--network", "none", TEST_IMAGE, "busybox", "sh", "-ec", LINK_APPLETS);
  await engine.docker("cp", "--follow-link", findPrograms("busybox")[0]!, `${id}:/bin/busybox`);
  await engine.docker("start", "--attach", id);
  await engine.docker("commit", id, tag);
  await engine.docker("rm", id);
  await engine.docker("push", tag);
  await engine.docker("rmi", tag, TEST_IMAGE);
}

describe.skipIf(lacks("lab", "busybox", "docker-registry"))("an engine with no image", () => {
  it("pulls the default one, and runs code, moves files and proves limits with BusyBox", async () => {
    const engine = await privateEngine({ flags: ["--registry-mirror", `http://${REGISTRY}`] });
    onTestFinished(() => engine.down());
    await startRegistry(engine);
    await publishStandIn(engine);
    const server = await startServer({ engines: { engine } });
    onTestFinished(async () => void (await server.stop()));
    const { client } = server;

    // Past the size that the shell's printf delivers.
    const content = "0123456789".repeat(1000);
    const command = "readlink /bin/sh; cat big - >joined";
    const { id } = await client.run({ command, stdin: "!", files: [{ path: "big", content }], wait: false });
    const summaries = [];
    for await (const { type, data } of client.watchExecution(id))
      if (type === "execution") summaries.push(data.summary);
    expect(summaries).toContainEqual(expect.stringContaining(`Pulling ${STRICT.images.python}`));
    expect(await client.getExecution(id)).toMatchObject({
      stdout: "/bin/busybox\n",
      assurance: "held",
      request: { image: STRICT.images.python },
      artifacts: [{ path: "joined", sizeBytes: content.length + 1 }],
    });

    const { proofs } = await client.prove({ limits: ["memory", "pids", "tmpfs", "capabilities", "noNewPrivileges"] });
    expect(proofs.map(({ result, cause }) => cause?.message ?? result)).toEqual(Array(5).fill("holds"));
  });
});
