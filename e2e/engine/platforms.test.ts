import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { lacks, sharedEngine, TEST_IMAGE, type LabEngine } from "../lab/engines";
import { startServer, type ServerOptions } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

// Each test stands in for a system that the lab cannot run, with a proxy that gives a real engine that system's habit.

let engine: LabEngine;

async function proxy(tampering: Parameters<typeof tamperedEngine>[1]) {
  const tampered = await tamperedEngine(engine, tampering);
  onTestFinished(() => void tampered.close());
  return tampered;
}

async function serve(engines: ServerOptions["engines"], more: Partial<ServerOptions> = {}) {
  const server = await startServer({ engines, ...more });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

describe.skipIf(lacks("lab"))("standing in for", () => {
  beforeAll(async () => void (engine = await sharedEngine("ok")));

  it("a Windows named pipe, which cannot be half closed: output after a silence is kept, and stdin ends", async () => {
    const { client } = await serve({ pipe: await proxy({ namedPipe: true }) });
    for (const stdin of ["", "input\n"]) {
      const execution = await client.run({ image: TEST_IMAGE, command: "cat; sleep 0.3; echo late; exit 3", stdin });
      expect(execution).toMatchObject({ outcome: "exited", exitCode: 3, stdout: `${stdin}late\n` });
    }
  });
});
