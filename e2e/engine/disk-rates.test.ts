import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { IO_SETTINGS } from "../../lib/limits/docker/record";
import { lacks, sharedEngine } from "../lab/engines";
import { verdictOf } from "../lab/looking";
import { startServer, type LabServer } from "../lab/server";
import { tamperedEngine } from "../lab/tampered-engine";

const io = { readBps: 50_000_000, writeBps: 40_000_000, readIops: 3000, writeIops: 2000 };
const request = { command: "true", limits: { io } };

describe.skipIf(lacks("lab"))("the four disk rates", () => {
  let dropped = "";
  let engine: Awaited<ReturnType<typeof tamperedEngine>>;
  let server: LabServer;

  beforeAll(async () => {
    const rewrite = (path: string, body: Buffer) =>
      dropped && path.includes("/containers/create") ? body.toString().replace(`"${dropped}"`, '"Unknown"') : null;
    engine = await tamperedEngine(await sharedEngine("ok"), { rewrite });
    server = await startServer({ engines: { engine } });
  });
  afterAll(async () => {
    await server.stop();
    engine.close();
  });

  it("are each read from the kernel under their own name", async () => {
    const execution = await server.client.run(request);
    expect(verdictOf(execution, "io")).toMatchObject({ status: "enforced", effective: { value: io } });
  });

  it.each(Object.entries(IO_SETTINGS))("are not enforced on an engine that drops %s", async (rate, { setting }) => {
    dropped = setting;
    const { status, effective } = verdictOf(await server.client.run(request), "io");
    expect({ status, effective }).toEqual({
      status: "not-enforced",
      effective: { kind: "value", value: { ...io, [rate]: undefined } },
    });
  });
});
