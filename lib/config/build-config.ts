import { resolve } from "node:path";
import { formatDuration, MIB, NO_LIMITS, type Profile } from "../contract";
import { engineProblem, type ExplicitEngine } from "../docker/discovery";
import { containerMatches, labelsNamedBy } from "../policy/container-match";
import { DEFAULT_PERMISSIONS } from "../policy/permissions";
import { DEFAULT_POLICY, type Policy, type RetentionRules } from "../policy/policy";
import { buildProfiles } from "./build-profiles";
import { buildWebhooks } from "./build-webhooks";
import type { Settings } from "./config-schema";
import { buildEgressRules } from "./egress-settings";
import type { SecretContext } from "./secret";
import { refuseRepeatedNames, SettingError } from "./setting-error";
import { buildTrustedProxy } from "./trusted-proxy";

export interface Config {
  engines: ExplicitEngine[];
  policy: Policy;
}

function buildEngines(written: NonNullable<Settings["engines"]>, folder: string): ExplicitEngine[] {
  refuseRepeatedNames("engines", written);
  return written.map(({ name, url, certPath }, index) => {
    const badName = engineProblem({ name, url: "context://default" });
    const problem = badName ?? engineProblem({ name, url });
    if (problem) throw new SettingError(["engines", index, badName ? "name" : "url"], problem);
    return { name, url: url.trim(), origin: "config", ...(certPath && { certPath: resolve(folder, certPath) }) };
  });
}

function buildExpectations(
  written: NonNullable<Settings["expectations"]>,
  profiles: Profile[],
): Policy["expectedLimits"] {
  const rules = written.map(({ match, profile: name, limits: own }, index) => {
    const profile = profiles.find((candidate) => candidate.name === name);
    if (name !== undefined && !profile) {
      const names = profiles.map((candidate) => candidate.name).join(", ");
      throw new SettingError(["expectations", index, "profile"], `there is no "${name}"; use one of: ${names}`);
    }
    const limits = { ...(profile?.limits ?? NO_LIMITS), ...own };
    return { match, limits: Object.values(limits).some((value) => value !== null) ? limits : null };
  });
  return (container) => rules.find(({ match }) => containerMatches(match, container))?.limits ?? null;
}

function buildRetention(written: NonNullable<Settings["retention"]>): RetentionRules {
  const defaults = DEFAULT_POLICY.retention;
  const maxAgeMs = written.maxAge ?? defaults.maxAgeMs;
  if (written.flaggedMaxAge !== undefined && written.flaggedMaxAge < maxAgeMs) {
    const problem = `is shorter than retention.maxAge, ${formatDuration(maxAgeMs)}; raise it, or lower maxAge`;
    throw new SettingError(["retention", "flaggedMaxAge"], problem);
  }
  return {
    maxAgeMs,
    flaggedMaxAgeMs: written.flaggedMaxAge ?? Math.max(maxAgeMs, defaults.flaggedMaxAgeMs),
    samplesMaxAgeMs: written.samplesMaxAge ?? Math.min(maxAgeMs, defaults.samplesMaxAgeMs),
    maxBytes: written.maxSize ?? defaults.maxBytes,
  };
}

/** The defaults, with what the file changes. Throws a SettingError for what its schema cannot see. */
export function buildConfig(settings: Settings, context: SecretContext): Config {
  const { permissions, pool, artifacts, workspaces, rateLimit, alerts, keepOutput = [], keepArguments = [] } = settings;
  const defaults = DEFAULT_POLICY;
  const { timeout: timeoutMs, ...limitCeilings } = settings.ceilings ?? {};
  const ceilings = { ...limitCeilings, ...(timeoutMs !== undefined && { timeoutMs }) };
  const { profiles, profileTokens } = buildProfiles(settings.profiles ?? {}, ceilings);
  const perSecond = rateLimit?.perSecond ?? defaults.rateLimit.perSecond;

  const policy: Policy = {
    ...defaults,
    profiles,
    profileTokens,
    ceilings,
    allowedImages: settings.allowedImages ?? null,
    permissions: {
      admin: { ...DEFAULT_PERMISSIONS.admin, ...permissions?.admin },
      run: { ...DEFAULT_PERMISSIONS.run, ...permissions?.run },
      tokens: new Map(Object.entries(permissions?.tokens ?? {})),
    },
    concurrency: settings.concurrency ?? defaults.concurrency,
    queueLength: settings.queueLength ?? defaults.queueLength,
    pool: { size: pool?.size ?? defaults.pool.size, idleMs: pool?.idle ?? defaults.pool.idleMs },
    artifacts: {
      maxFiles: artifacts?.maxFiles ?? defaults.artifacts.maxFiles,
      maxBytes: artifacts?.maxSize ?? defaults.artifacts.maxBytes,
    },
    workspaces: {
      maxFiles: workspaces?.maxFiles ?? defaults.workspaces.maxFiles,
      maxBytes: workspaces?.maxSize ?? defaults.workspaces.maxBytes,
      maxBytesPerToken: workspaces?.maxSizePerToken ?? defaults.workspaces.maxBytesPerToken,
      idleMs: workspaces?.idle ?? defaults.workspaces.idleMs,
    },
    repls: {
      maxPerToken: settings.repls?.maxPerToken ?? defaults.repls.maxPerToken,
      idleMs: settings.repls?.idle ?? defaults.repls.idleMs,
      lifetimeMs: settings.repls?.lifetime ?? defaults.repls.lifetimeMs,
    },
    egress: buildEgressRules(settings.egress),
    rateLimit: { perSecond, burst: rateLimit?.burst ?? 10 * perSecond },
    expectedLimits: buildExpectations(settings.expectations ?? [], profiles),
    observedOutputBytes: (container) => {
      const rule = keepOutput.find(({ match }) => containerMatches(match, container));
      return rule ? (rule.maxSize ?? MIB) : 0;
    },
    keepsArguments: (container) => keepArguments.some(({ match }) => containerMatches(match, container)),
    keptLabels: [
      ...defaults.keptLabels,
      ...(settings.keepLabels ?? []),
      ...[...(settings.expectations ?? []), ...keepOutput, ...keepArguments].flatMap(({ match }) =>
        labelsNamedBy(match),
      ),
    ],
    retention: buildRetention(settings.retention ?? {}),
    alerts: {
      engineDownMs: alerts?.engineDownAfter ?? defaults.alerts.engineDownMs,
      resolveMs: alerts?.resolveAfter ?? defaults.alerts.resolveMs,
      attention: alerts?.attention ?? defaults.alerts.attention,
      attentionMs: alerts?.attentionAfter ?? defaults.alerts.attentionMs,
    },
    trustedProxy: buildTrustedProxy(settings.trustedProxy, context),
    webhooks: buildWebhooks(settings.webhooks ?? [], context),
  };
  return { engines: buildEngines(settings.engines ?? [], context.folder), policy };
}
