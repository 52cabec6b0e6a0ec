import { InvalidArgumentError, type Command } from "commander";
import type { Client } from "../../client";
import { type ExecutionSummary, type HistoryFilter } from "../../contract";
import { PARTLY_WATCHED } from "../../present/verdict-words";
import { addFilterOptions, FILTER_FLAGS, filterOf, type FilterFlags } from "../remote/history-filter";
import { remoteCommand, withServer, type RemoteFlags } from "../remote/remote-command";
import { localTime } from "../terminal/local-time";
import { ASSURANCE_STYLES } from "../terminal/paint";
import { printJson } from "../terminal/print-json";
import { printTable, type Cell } from "../terminal/print-table";
import { printTotals } from "../terminal/print-totals";

type HistoryFlags = RemoteFlags & FilterFlags & { limit: number; totals?: boolean; groupBy?: string };

const LARGEST_PAGE = 200;
const MOST = 10_000;

function count(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MOST) return Number(text);
  throw new InvalidArgumentError(`Use 1 to ${MOST}. For more, there is "limitproof export".`);
}

async function newest(client: Client, filter: HistoryFilter, wanted: number): Promise<ExecutionSummary[]> {
  const items: ExecutionSummary[] = [];
  for (let cursor: string | null | undefined; cursor !== null && items.length < wanted;) {
    const page = await client.listExecutions({
      ...filter,
      cursor,
      limit: Math.min(LARGEST_PAGE, wanted - items.length),
    });
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

function row({ id, createdAt, caller, containerName, assurance, unwatchedMs, summary }: ExecutionSummary): Cell[] {
  return [
    id,
    localTime(createdAt),
    caller ?? containerName,
    { text: unwatchedMs > 0 ? `${assurance}, ${PARTLY_WATCHED}` : assurance, style: ASSURANCE_STYLES[assurance] },
    summary,
  ];
}

export function historyCommand(): Command {
  const command = remoteCommand("history", "list executions, newest first", "the list");
  command.option("-n, --limit <COUNT>", "how many", count, 20);
  command.option("--totals", "count all that match by how they ended, instead of listing them");
  command.option("--group-by <LABEL>", "give those totals for each value of this label");
  return addFilterOptions(command).action((flags: HistoryFlags) =>
    withServer(
      flags,
      async ({ client }) => {
        if (flags.totals || flags.groupBy !== undefined) {
          const query = { ...filterOf(flags), groupBy: flags.groupBy };
          const totals = await client.getTotals(query);
          return flags.json ? printJson(totals) : printTotals(totals, flags.groupBy);
        }
        const items = await newest(client, filterOf(flags), flags.limit);
        if (flags.json) printJson({ items });
        else printTable(["EXECUTION", "CREATED", "FROM", "LIMITS", "RESULT"], items.map(row));
      },
      { flags: FILTER_FLAGS },
    ),
  );
}
