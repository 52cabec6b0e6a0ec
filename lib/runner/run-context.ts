import type { EventBody } from "../contract";
import type { EgressGateway } from "../egress/gateway";
import type { EngineConnection } from "../monitor/engine-connection";
import type { SandboxRegistry } from "../monitor/sandbox-registry";
import type { Policy } from "../policy/policy";
import type { Recording } from "../store/recording";
import type { Place } from "./engine-queue";
import type { PreparedRequest } from "./prepare-request";
import type { SandboxLease } from "./sandbox-lease";
import type { Stopper } from "./stopper";
import type { Verified } from "./verified-sandbox";
import type { WorkspaceTurn } from "./workspace-turn";

/** What an execution has once its turn has come, whether it is a whole program or a step of a REPL. */
export interface RunContext {
  recording: Recording;
  prepared: PreparedRequest;
  stopper: Stopper;
  connection: EngineConnection;
  sandboxes: SandboxRegistry;
  gateway: EgressGateway;
  policy: Policy;
  spoolFolder: string;
  place: Place;
  lease: SandboxLease;
  turn: WorkspaceTurn | null;
  /** Gets a sandbox that has room for the workspace, and records its verdicts. */
  newSandbox: () => Promise<Verified>;
  /** For what the program gives, which the result repeats. */
  addOutput: (event: EventBody, at?: number) => void;
}
