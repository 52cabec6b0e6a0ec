import { listOf, webhookAttemptSchema, webhookSchema } from "../../contract";
import { defineRoute, type Route } from "../route";

export const webhookRoutes: Route[] = [
  defineRoute({
    name: "listWebhooks",
    method: "GET",
    path: "/webhooks",
    scope: "admin",
    summary: "Where alerts go, and how the last delivery went",
    response: listOf(webhookSchema),
    handle: ({ alerts }) => ({ items: alerts.webhooks() }),
  }),
  defineRoute({
    name: "testWebhook",
    method: "POST",
    path: "/webhooks/:name/test",
    scope: "admin",
    summary: "Send one test message now. A receiver's refusal is a result, not an error",
    response: webhookAttemptSchema,
    handle: ({ alerts, param, caller }) => alerts.test(param("name"), caller.name),
  }),
];
