import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { lacks, sharedEngine, TEST_IMAGE } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { verdictOf } from "../lab/looking";
import { startServer } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

const CODE = `import os, socket
server = socket.create_server(("localhost", 80))
socket.create_connection(("localhost", 80))
print([name for _, name in socket.if_nameindex()], os.access("/etc/hosts", os.W_OK))`;

/** Runs the code twice, on an engine that finds the hosts file at `source`. Returns how each sandbox was asked for. */
async function runWithHostsAt(source: (asked: string) => string): Promise<string[]> {
  const ways: string[] = [];
  const engine = await tamperedEngine(await sharedEngine("ok"), {
    rewrite(path, body) {
      if (!path.includes("/containers/create")) return null;
      const spec = JSON.parse(body.toString()) as {
        NetworkDisabled?: true;
        HostConfig: { Mounts?: { Source: string }[] };
      };
      ways.push(spec.NetworkDisabled ? "short" : "long");
      for (const mount of spec.HostConfig.Mounts ?? []) mount.Source = source(mount.Source);
      return JSON.stringify(spec);
    },
  });
  const server = await startServer({ engines: { engine } });
  onTestFinished(() => server.stop().then(engine.close));
  for (let count = 0; count < 2; count++) {
    const execution = await server.client.run({ image: TEST_IMAGE, code: CODE });
    expect(execution).toMatchObject({ stdout: "['lo'] False\n", stderr: "", assurance: "held" });
    expect(verdictOf(execution, "network").status).toBe("enforced");
  }
  return ways;
}

const version = lacks("lab")
  ? "0"
  : await (await sharedEngine("ok")).docker("version", "--format", "{{.Server.Version}}");

// Each version has only the tests of what it does, so that none passes without having tried its subject.
describe.skipIf(lacks("lab"))(`a sandbox with no network, on Docker ${version}`, () => {
  if (parseInt(version) >= 28) {
    it("has the engine's usual network set-up, which is quick from 28 on", async () => {
      expect(await runWithHostsAt((asked) => asked)).toEqual(["long", "long"]);
    });
    return;
  }

  it("skips the engine's network set-up, and still has localhost", async () => {
    expect(await runWithHostsAt((asked) => asked)).toEqual(["short", "short"]);
  });

  it("goes the long way from then on, if the engine has no such file", async () => {
    expect(await runWithHostsAt((asked) => `${asked}.absent`)).toEqual(["short", "long", "long"]);
  });

  it("does the same if the engine has another file there", async () => {
    const other = join(runFolder(), "other-hosts");
    writeFileSync(other, "not for a sandbox\n");
    expect(await runWithHostsAt(() => other)).toEqual(["short", "long", "long"]);
  });
});
