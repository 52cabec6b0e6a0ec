import { z } from "zod";
import { formatDuration, formatList, plural } from "./format";
import { formatBytes } from "./size";

export const retentionRulesSchema = z
  .object({
    maxAgeMs: z.number(),
    flaggedMaxAgeMs: z.number(),
    samplesMaxAgeMs: z.number().describe("Of the samples of a container that is still running"),
    maxBytes: z.number().describe("Of the database"),
    workspaceIdleMs: z.number(),
  })
  .meta({ id: "RetentionRules" });
export type RetentionRuleSet = z.infer<typeof retentionRulesSchema>;

const counts = z.object({ executions: z.number(), workspaces: z.number() });

export const retentionSchema = z
  .object({
    configured: retentionRulesSchema.describe("What the policy asks for"),
    inForce: retentionRulesSchema.describe(
      "For each rule, the longer of the policy's and the one that was last in force",
    ),
    held: counts.describe("Stored before a restore, an upgrade from 0.1.0 or a long stop, so that no age removes them"),
    overdue: counts.describe("Past the policy's ages. Applying the policy deletes them."),
    usedBytes: z.number(),
  })
  .meta({ id: "Retention" });
export type RetentionView = z.infer<typeof retentionSchema>;

/** Each rule, with its key in the policy file. */
export const RETENTION_RULES = [
  { rule: "maxAgeMs", key: "retention.maxAge", label: "Executions", format: formatDuration },
  { rule: "flaggedMaxAgeMs", key: "retention.flaggedMaxAge", label: "Flagged executions", format: formatDuration },
  { rule: "samplesMaxAgeMs", key: "retention.samplesMaxAge", label: "Running samples", format: formatDuration },
  { rule: "workspaceIdleMs", key: "workspaces.idle", label: "Unused workspaces", format: formatDuration },
  { rule: "maxBytes", key: "retention.maxSize", label: "Database size", format: formatBytes },
] as const;

function counted({ executions, workspaces }: RetentionView["held"]): string {
  return `${plural(executions, "execution")} and ${plural(workspaces, "workspace")}`;
}

/** Why more is kept than the policy asks for, in sentences. There are none when the policy is applied in full. */
export function whyMoreIsKept({ configured, inForce, held }: RetentionView): string[] {
  const longer = RETENTION_RULES.filter(({ rule }) => inForce[rule] > configured[rule]).map(
    ({ rule, key, format }) => `${key} stays at ${format(inForce[rule])} instead of ${format(configured[rule])}`,
  );
  return [
    longer.length > 0 && `The policy keeps less than this database's earlier rules, so ${formatList(longer)}.`,
    held.executions + held.workspaces > 0 &&
      `${counted(held)} from before a restore, an upgrade or a stop of over a day are kept whatever their age.`,
  ].filter((sentence) => sentence !== false);
}

export function whatApplyingDeletes({ configured, overdue, usedBytes }: RetentionView): string {
  const size = `, and the oldest executions until its ${formatBytes(usedBytes)} fit in ${formatBytes(configured.maxBytes)}`;
  return `Applying the policy now deletes ${counted(overdue)} from the database${usedBytes > configured.maxBytes ? size : ""}.`;
}
