import { afterAll, beforeAll, onTestFinished } from "vitest";
import type { Sandbox } from "../../lib/contract";
import { sharedEngine, TEST_IMAGE, type LabEngine } from "./engines";
import { sandboxOf } from "./looking";
import { startServer, type LabServer } from "./server";

export const IDLE = [TEST_IMAGE, "sleep", "120"];
export const executionOf = (sandbox: Sandbox) => sandbox.activeExecutionIds[0]!;

/** A server that watches the healthy engine for the length of a test file, and a way to start containers beside it. */
export function observing(config = "") {
  const lab = {
    engine: undefined as unknown as LabEngine,
    server: undefined as unknown as LabServer,
    /** Starts a container for the length of one test, and returns its id. */
    async start(flags: string, ...command: string[]) {
      const id = await lab.engine.run(...flags.split(" ").filter(Boolean), ...(command.length > 0 ? command : IDLE));
      onTestFinished(() => lab.engine.docker("rm", "--force", "--volumes", id).then(() => {}));
      return id;
    },
    observe: async (flags: string, ...command: string[]) => sandboxOf(lab.server, await lab.start(flags, ...command)),
  };
  beforeAll(async () => {
    lab.engine = await sharedEngine("ok");
    lab.server = await startServer({ engines: { engine: lab.engine }, config });
  });
  afterAll(() => lab.server.stop());
  return lab;
}
