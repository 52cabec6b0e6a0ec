import type { Command } from "commander";
import { RETENTION_RULES, whatApplyingDeletes, whyMoreIsKept } from "../../contract";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { printJson } from "../terminal/print-json";
import { printTable } from "../terminal/print-table";

export function pruneCommand(): Command {
  return remoteCommand("prune", "show what the policy's retention would delete; with --yes, delete it", "the state")
    .option("--yes", "apply the policy to all that is stored; this cannot be undone")
    .action((flags: RemoteFlags & { yes?: boolean }) =>
      withServer(flags, async ({ client }) => {
        const view = await (flags.yes ? client.prune() : client.getRetention());
        if (flags.json) return printJson(view);
        const { inForce, configured } = view;
        printTable(
          ["RULE", "IN FORCE", "POLICY"],
          RETENTION_RULES.map(({ rule, key, format }) => [key, format(inForce[rule]), format(configured[rule])]),
        );
        const reasons = whyMoreIsKept(view);
        const advice = [...reasons, whatApplyingDeletes(view), "To do that, run: limitproof prune --yes"];
        console.log(`\n${reasons.length > 0 ? advice.join("\n") : "The policy applies to all that is stored."}`);
      }),
    );
}
