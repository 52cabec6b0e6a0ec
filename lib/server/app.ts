import { Access } from "../access/access";
import { hideFromGit, keptSecret } from "../access/kept-secret";
import { SignIns } from "../access/sign-ins";
import { Alerts } from "../alerts/alerts";
import { LiveFeed } from "../api/live-feed";
import type { Services } from "../api/services";
import type { EngineEndpoint } from "../engine/engine";
import { Metrics } from "../metrics/metrics";
import { ContainerNews } from "../monitor/container-news";
import { Fleet } from "../monitor/fleet";
import { SandboxRegistry } from "../monitor/sandbox-registry";
import type { Policy } from "../policy/policy";
import { Prover } from "../proofs/prover";
import { ExportSigner } from "../reports/signature";
import { Retention } from "../retention/retention";
import { RollUps } from "../retention/roll-ups";
import { RulesInForce } from "../retention/rules-in-force";
import { Runner } from "../runner/runner";
import { ServiceHistory } from "../services/service-history";
import { ServiceTracker } from "../services/service-tracker";
import { AlertStore } from "../store/alert-store";
import { ProofStore } from "../store/proof-store";
import { Pruner } from "../store/pruner";
import { RetentionStore } from "../store/retention-store";
import { SampleRoller } from "../store/sample-roller";
import { ServiceStore } from "../store/service-store";
import { SignInStore } from "../store/sign-in-store";
import { openStore } from "../store/store";
import { TokenStore } from "../store/token-store";
import { WorkspaceStore } from "../store/workspace-store";
import type { Logger } from "../util/logger";
import { Workspaces } from "../workspaces/workspaces";

export interface AppOptions {
  dataDir: string;
  /** An adapter's endpoints. It is called again every few seconds, so that an engine which appears is picked up. */
  findEngines: () => EngineEndpoint[];
  policy: Policy;
  /** Without one, a token is made and kept in the data folder. */
  adminToken?: string;
  log: Logger;
}

export interface App extends Services {
  adminToken: string;
  /** Drains executions, removes every sandbox and closes the database. */
  close: () => Promise<void>;
}

/**
 * Builds the running parts once, and hands them their dependencies. It listens on nothing, so commands use it too.
 * Alerts, retention, the expiry of workspaces and the disk's reserve wait for a server to start them.
 */
export async function createApp(options: AppOptions): Promise<App> {
  const { dataDir, findEngines, policy, log } = options;
  const store = await openStore(dataDir, log);
  // In the order in which they were started; they stop in reverse.
  const started: { close: () => Promise<void> | void }[] = [store];
  const close = async (): Promise<void> => {
    for (const part of started.splice(0).reverse()) await part.close();
  };

  try {
    hideFromGit(dataDir);
    const instanceId = keptSecret(dataDir, "instance-id", 12);
    const adminToken = options.adminToken ?? keptSecret(dataDir, "admin-token", 24);
    const access = await Access.load(adminToken, new TokenStore(store.db, store.reserve));
    started.push(access);
    const signIns = await SignIns.load(access, new SignInStore(store.db, store.reserve), instanceId);
    const sandboxes = new SandboxRegistry();
    const [news, serviceStore] = [new ContainerNews(), new ServiceStore(store.db)];
    const serviceTracker = new ServiceTracker(news, new ServiceHistory(serviceStore, log), log);
    const fleet = new Fleet(findEngines, {
      recorder: store.recorder,
      outputTrimmer: store.outputTrimmer,
      coverage: store.coverage,
      news,
      policy,
      sandboxes,
      instanceId,
      log,
    });
    started.push(serviceTracker, fleet);
    const watching = {
      recorder: store.recorder,
      engines: () => fleet.views(),
      services: () => serviceTracker.latest,
      log,
    };
    const recheck = (name: string): Promise<void> => fleet.get(name).recheck();
    const alerts = await Alerts.load({ ...watching, policy, recheck, store: new AlertStore(store.db) });
    const pruner = new Pruner(store.db);
    const rulesInForce = await RulesInForce.load(new RetentionStore(store.db), pruner, policy);
    const keeping = { recorder: store.recorder, reserve: store.reserve, rulesInForce, log };
    const retention = new Retention({
      ...keeping,
      pruner,
      rollUps: new RollUps(serviceStore, new SampleRoller(store.db)),
    });
    started.push(alerts, retention);
    const liveFeed = new LiveFeed(fleet, sandboxes, serviceTracker, store.recorder);
    const databaseBytes = async (): Promise<number> => (await pruner.size()).fileBytes;
    const metrics = new Metrics({
      ...watching,
      sandboxes: () => sandboxes.list().map((sandbox) => sandbox.view()),
      alerts,
      databaseBytes,
      viewers: () => liveFeed.viewerCount,
    });
    const workspaces = new Workspaces({ ...keeping, store: new WorkspaceStore(store.db), quota: policy.workspaces });
    const holdWorkspace = workspaces.hold.bind(workspaces);
    const runner = new Runner({ fleet, sandboxes, store, policy, dataDir, holdWorkspace, log });
    const prover = new Prover({ fleet, store, policy, runner, proofStore: new ProofStore(store.db), log });
    started.push(workspaces, prover, runner);
    return {
      instanceId,
      adminToken,
      dataDir,
      access,
      signIns,
      signer: new ExportSigner(keptSecret(dataDir, "signing-key", 32)),
      policy,
      store,
      fleet,
      sandboxes,
      serviceTracker,
      runner,
      prover,
      workspaces,
      liveFeed,
      alerts,
      metrics,
      retention,
      log,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
