import { GIB, MIB, type AttentionKind, type Limits, type Profile } from "../contract";
import type { Ceilings } from "./ceilings";
import { dataProfile } from "./data-profile";
import { DEFAULT_EGRESS_RULES, type EgressRules } from "./egress-rules";
import { DEFAULT_PERMISSIONS, type Permissions } from "./permissions";
import { STRICT } from "./strict";
import type { TrustedProxy } from "./trusted-proxy";

/** What rules can match an observed container on. */
export interface ContainerIdentity {
  engine: string;
  engineAliases?: ReadonlySet<string>;
  name: string;
  image: string;
  labels: Record<string, string>;
}

export interface RetentionRules {
  maxAgeMs: number;
  flaggedMaxAgeMs: number;
  /** Of the samples of a container that is still running. */
  samplesMaxAgeMs: number;
  /** Of the database. */
  maxBytes: number;
}

export interface Webhook {
  name: string;
  url: string;
  secret: string | null;
}

export interface Policy {
  profiles: Profile[];
  /** The profiles that only admins and these named tokens may use. */
  profileTokens: ReadonlyMap<string, string[]>;
  ceilings: Ceilings;
  /** Patterns for the images that a request may name besides its profiles' own. Null gives an admin any, and a run token none. */
  allowedImages: string[] | null;
  permissions: Permissions;
  /** Executions that may run at once, on each engine. */
  concurrency: number;
  /** Executions that may wait for their turn, on each engine. */
  queueLength: number;
  pool: {
    /** Warm sandboxes kept on each engine; 0 turns the pool off. */
    size: number;
    idleMs: number;
  };
  artifacts: { maxFiles: number; maxBytes: number };
  /** The size of each workspace and of all that one token has, and how long an unused one is kept. */
  workspaces: { maxFiles: number; maxBytes: number; maxBytesPerToken: number; idleMs: number };
  repls: { maxPerToken: number; idleMs: number; lifetimeMs: number };
  egress: EgressRules;
  /** Of each token's requests. */
  rateLimit: { perSecond: number; burst: number };
  /** The limits that an observed container should have, or null if nothing is expected of it. */
  expectedLimits: (container: ContainerIdentity) => Limits | null;
  /** How much of an observed container's output to keep; 0 for none. */
  observedOutputBytes: (container: ContainerIdentity) => number;
  /** Whether an observed container's arguments are stored. They often hold passwords. */
  keepsArguments: (container: ContainerIdentity) => boolean;
  /** Patterns for the names of an observed container's labels whose values are stored. */
  keptLabels: string[];
  retention: RetentionRules;
  alerts: {
    /** How long an engine must be unreachable before that is an alert. */
    engineDownMs: number;
    /** How long after its last container has ended an alert is resolved. */
    resolveMs: number;
    /** The kinds of attention that are alerts. */
    attention: AttentionKind[];
    /** How long attention must last before it is an alert. */
    attentionMs: number;
  };
  trustedProxy: TrustedProxy | null;
  webhooks: Webhook[];
}

/** The labels by which Compose, Swarm and Kubernetes say what a container is part of. They hold names alone. */
const GROUPING_LABELS = [
  ...["project", "service", "container-number", "oneoff"].map((name) => `com.docker.compose.${name}`),
  "io.podman.compose.project",
  "com.docker.stack.namespace",
  "com.docker.swarm.service.name",
  ...["pod.name", "pod.namespace", "container.name"].map((name) => `io.kubernetes.${name}`),
];

const DAY_MS = 24 * 60 * 60_000;

export const DEFAULT_POLICY: Policy = {
  profiles: [STRICT, dataProfile(STRICT)],
  profileTokens: new Map(),
  ceilings: {},
  allowedImages: null,
  permissions: DEFAULT_PERMISSIONS,
  concurrency: 8,
  queueLength: 100,
  pool: { size: 4, idleMs: 5 * 60_000 },
  artifacts: { maxFiles: 100, maxBytes: 16 * MIB },
  workspaces: { maxFiles: 20_000, maxBytes: 256 * MIB, maxBytesPerToken: GIB, idleMs: DAY_MS },
  repls: { maxPerToken: 4, idleMs: 15 * 60_000, lifetimeMs: 8 * 60 * 60_000 },
  egress: DEFAULT_EGRESS_RULES,
  rateLimit: { perSecond: 500, burst: 5000 },
  expectedLimits: () => null,
  observedOutputBytes: () => 0,
  keepsArguments: () => false,
  keptLabels: GROUPING_LABELS,
  retention: { maxAgeMs: 30 * DAY_MS, flaggedMaxAgeMs: 365 * DAY_MS, samplesMaxAgeMs: 7 * DAY_MS, maxBytes: 2 * GIB },
  alerts: {
    engineDownMs: 60_000,
    resolveMs: 30_000,
    attention: ["down", "oom-killed", "restarting", "unhealthy"],
    attentionMs: 30_000,
  },
  trustedProxy: null,
  webhooks: [],
};
