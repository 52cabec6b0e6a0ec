import type { Access } from "../access/access";
import type { SignIns } from "../access/sign-ins";
import type { Alerts } from "../alerts/alerts";
import type { Metrics } from "../metrics/metrics";
import type { Fleet } from "../monitor/fleet";
import type { SandboxRegistry } from "../monitor/sandbox-registry";
import type { Policy } from "../policy/policy";
import type { Prover } from "../proofs/prover";
import type { ExportSigner } from "../reports/signature";
import type { Retention } from "../retention/retention";
import type { Runner } from "../runner/runner";
import type { ServiceTracker } from "../services/service-tracker";
import type { Store } from "../store/store";
import type { Logger } from "../util/logger";
import type { Workspaces } from "../workspaces/workspaces";
import type { LiveFeed } from "./live-feed";

/** The running parts, as routes see them. */
export interface Services {
  /** Names this data folder's instance, on its containers and its cookie. */
  instanceId: string;
  dataDir: string;
  access: Access;
  signIns: SignIns;
  signer: ExportSigner;
  policy: Policy;
  store: Store;
  fleet: Fleet;
  sandboxes: SandboxRegistry;
  serviceTracker: ServiceTracker;
  runner: Runner;
  prover: Prover;
  workspaces: Workspaces;
  retention: Retention;
  liveFeed: LiveFeed;
  alerts: Alerts;
  metrics: Metrics;
  log: Logger;
}
