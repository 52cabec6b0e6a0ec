import { z } from "zod";
import type { Cause, Fix } from "./cause";
import type { LimitName } from "./limits";
import type { ServiceName } from "./service";

export const ALERT_KINDS = [
  "limit-not-enforced",
  "controller-lost",
  "engine-unreachable",
  "storage-full",
  "service-attention",
] as const;

/** One cause, from when it is first seen until it is resolved. */
export interface Alert {
  id: string;
  kind: (typeof ALERT_KINDS)[number];
  /** Null for `storage-full`, which is the server's own trouble. */
  engine: string | null;
  /** The host that has the fault, or on which a container first showed it. Null when it is no host's trouble. */
  host: string | null;
  /** Only for `service-attention`, whose `cause.code` is the gravest kind of attention. */
  service?: ServiceName;
  limits: LimitName[];
  cause: Cause;
  fix: Fix | null;
  /** The first execution that showed it, if one did. */
  example: { executionId: string; containerName: string | null; image: string } | null;
  since: string;
}

/** Slack shows `text`. Discord shows `content`, and by `allowed_mentions` notifies nobody whom that names. */
export interface ChatFields {
  text: string;
  content: string;
  allowed_mentions: { parse: [] };
}

/** The body of a webhook's request. */
export type WebhookMessage = ChatFields & { at: string } & (
    { status: "firing" | "resolved"; alert: Alert } | { status: "test"; alert: null }
  );

export const webhookAttemptSchema = z
  .object({
    at: z.string(),
    delivered: z.boolean(),
    detail: z.string().describe("The HTTP status, or why there was none"),
  })
  .meta({ id: "WebhookAttempt" });
export type WebhookAttempt = z.infer<typeof webhookAttemptSchema>;

export const webhookSchema = z
  .object({
    name: z.string(),
    origin: z.string().describe("The URL without its path, which is often a secret"),
    signed: z.boolean(),
    pending: z.number().describe("Messages that wait to be delivered"),
    lastAttempt: webhookAttemptSchema.nullable().describe("Since the server started"),
  })
  .meta({ id: "Webhook" });
export type WebhookView = z.infer<typeof webhookSchema>;
