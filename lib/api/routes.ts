import type { Route } from "./route";
import { agentRoutes } from "./routes/agents";
import { artifactRoutes } from "./routes/artifacts";
import { engineRoutes } from "./routes/engines";
import { executionRoutes } from "./routes/executions";
import { historyRoutes } from "./routes/history";
import { openApiRoute } from "./routes/openapi";
import { replRoutes } from "./routes/repls";
import { reportRoutes } from "./routes/reports";
import { proofRoutes } from "./routes/proofs";
import { retentionRoutes } from "./routes/retention";
import { sandboxRoutes } from "./routes/sandboxes";
import { serviceRoutes } from "./routes/services";
import { sessionRoutes } from "./routes/session";
import { tokenRoutes } from "./routes/tokens";
import { webhookRoutes } from "./routes/webhooks";
import { workspaceRoutes } from "./routes/workspaces";

/** The first match wins, so a fixed path such as /executions/totals comes before /executions/:id. */
export const ROUTES: Route[] = [
  ...sessionRoutes,
  ...engineRoutes,
  ...sandboxRoutes,
  ...serviceRoutes,
  ...executionRoutes,
  ...reportRoutes,
  ...historyRoutes,
  ...artifactRoutes,
  ...proofRoutes,
  ...workspaceRoutes,
  ...replRoutes,
  ...agentRoutes,
  ...tokenRoutes,
  ...webhookRoutes,
  ...retentionRoutes,
  openApiRoute(() => ROUTES),
];
