import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { STARTER_IMAGE } from "../../lib/images/starter-image";
import { STRICT } from "../../lib/policy/strict";
import { folderWith } from "../lab/commands";
import { derivedImage } from "../lab/derived-image";
import { lacks, privateEngine, TEST_IMAGE, type EngineOptions } from "../lab/engines";
import { eventually } from "../lab/looking";
import { LOGIN, REGISTRY, startRegistry } from "../lab/registry";
import { startServer, type ServerOptions } from "../lab/server";
import { STRIP_BYTECODE } from "../lab/strip-bytecode";
import { tamperedEngine } from "../lab/tampered-engine";

async function ownEngine(options?: EngineOptions) {
  const engine = await privateEngine(options);
  onTestFinished(() => engine.down());
  return engine;
}

async function serve(engine: { url: string }, env?: ServerOptions["env"]) {
  const server = await startServer({ engines: { engine }, env });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

describe.skipIf(lacks("lab", "docker-registry"))("a pull", () => {
  it("from a private registry uses the user's login, from the file or from a helper, and asks for one without", async () => {
    const engine = await ownEngine();
    await startRegistry(engine, true);
    const image = `${REGISTRY}/team/tools:1`;
    const loggedIn = folderWith();
    await engine.docker("--config", loggedIn, "login", "-u", LOGIN.Username, "-p", LOGIN.Secret, REGISTRY);
    await engine.docker("tag", TEST_IMAGE, image);
    await engine.docker("--config", loggedIn, "push", image);
    await engine.docker("rmi", image);
    const request = { image, command: "echo ran" };

    const anonymous = await serve(engine, { DOCKER_CONFIG: folderWith() });
    expect(await anonymous.client.run(request)).toMatchObject({
      outcome: "error",
      cause: { code: "image-missing" },
      fix: { commands: [`docker login ${REGISTRY}`, `docker pull ${image}`] },
    });

    const helped = folderWith({
      "config.json": JSON.stringify({ credsStore: "lab" }),
      "docker-credential-lab": `#!/bin/sh\n[ "$1 $(cat)" = "get ${REGISTRY}" ] && echo '${JSON.stringify(LOGIN)}'`,
    });
    chmodSync(join(helped, "docker-credential-lab"), 0o755);
    for (const folder of [loggedIn, helped]) {
      const server = await serve(engine, { DOCKER_CONFIG: folder, PATH: `${helped}:${process.env.PATH}` });
      expect((await server.client.run(request)).stdout).toBe("ran\n");
      expect(server.log()).not.toContain(LOGIN.Secret);
      await engine.docker("rmi", "--force", image);
    }
  });

  it("that Docker Hub limits leaves the starter standing in, which is said, until the real image is there", async () => {
    const engine = await ownEngine();
    const limit = "toomanyrequests: You have reached your unauthenticated pull rate limit.";
    const limited = await tamperedEngine(engine, { refuses: (path) => (path.includes("fromImage") ? limit : null) });
    onTestFinished(() => void limited.close());
    const { client } = await serve(limited);
    const run = async () => {
      const { id, request } = await client.run({ command: "true" });
      return { image: request.image, events: JSON.stringify((await client.listEvents(id)).items) };
    };
    expect(await run()).toEqual({ image: STARTER_IMAGE, events: expect.stringContaining("starter-image") });
    await eventually(async () => (await run()).events.includes(limit));
    expect((await client.run({ image: "alpine:3", command: "true" })).fix?.commands[0]).toBe("docker login");

    await engine.docker("tag", TEST_IMAGE, STRICT.images.python);
    expect(await run()).toEqual({ image: STRICT.images.python, events: expect.not.stringContaining("starter-image") });
  });
});

it.skipIf(lacks("lab"))("compiles Python's library once, in an image that stands in for Docker Hub's", async () => {
  const engine = await privateEngine();
  onTestFinished(() => engine.down());
  const uncustomized = `rm "$(python3 -B -c 'import sitecustomize as s; print(s.__file__)')"`;
  await derivedImage(engine, `${uncustomized}; ${STRIP_BYTECODE}`, [], STRICT.images.python);
  const { client } = await serve(engine);
  const run = () => client.run({ code: "import asyncio, os\nprint(os.path.exists(asyncio.__cached__))" });
  expect((await run()).stdout).toBe("False\n");

  await expect
    .poll(() => engine.docker("images", "-q", "limitproof/python-bytecode"), { timeout: 100_000 })
    .not.toBe("");
  expect(await run()).toMatchObject({ stdout: "True\n", assurance: "held", request: { image: STRICT.images.python } });
  expect((await client.run({ code: "import os\nprint(os.cpu_count())" })).stdout).toBe("1\n");
});
