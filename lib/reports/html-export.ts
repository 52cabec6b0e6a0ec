import { plural, type ExecutionSummary, type HistoryTotals } from "../contract";
import { executionArticle } from "./html/execution-article";
import { markup, type Markup } from "./html/markup";
import { pageEnd, pageStart } from "./html/page";
import { ASSURANCES, banner, code, facts, heading, status, TABLE_END, tableStart } from "./html/parts";
import { readExported, summariesOf, type Selection } from "./selection";
import { describeTotals, formatInstant } from "./wording";

/** Every execution is listed. A browser could not open a file with many more than this in full. */
const MAX_IN_FULL = 500;

function overview({ filter, owner }: Selection, totals: HistoryTotals): Markup {
  const { total, gaps } = totals;
  const terms = Object.entries(filter).flatMap(([name, values]) =>
    [values].flat().map((value) => markup`<div>${code(`${name}=${value}`)}</div>`),
  );
  const periods = gaps.map(({ engine, from, to, reason }) => {
    const what = reason === "pruned" ? "Retention removed executions" : `Not watching ${engine ?? "any engine"}`;
    return markup`<p>${what} from ${formatInstant(from)} to ${formatInstant(to)}.</p>`;
  });
  const partial = `All are listed, and the newest ${MAX_IN_FULL} follow in full. For the rest, narrow the filter or export JSON Lines.`;
  return markup`${[
    heading(1, describeTotals(totals), "title"),
    gaps.length > 0 && banner("warn", `History has ${plural(gaps.length, "gap")}`, periods),
    total > MAX_IN_FULL && banner("plain", "A long report", partial),
    facts([
      ["Filter", terms.length > 0 ? terms : "None", "wide"],
      ["Callers", owner === undefined ? "All that match" : `Only ${owner}, whose token wrote this`, "wide"],
    ]),
  ]}`;
}

function indexRow(execution: ExecutionSummary, inFull: boolean): Markup {
  const { id, startedAt, createdAt, assurance, summary, caller, containerName, request, flagged } = execution;
  return markup`<tr class="${flagged && "bad"}"><td class="tight">${formatInstant(startedAt ?? createdAt)}<br>
    ${inFull ? markup`<a href="#execution-${id}">${code(id)}</a>` : code(id)}</td>
    <td class="tight">${status(...ASSURANCES[assurance])}</td><td>${summary}</td>
    <td>${caller ?? containerName}<br><span class="muted small">${request.image} on ${request.engine}</span></td></tr>`;
}

export async function* htmlExport(selection: Selection, totals: HistoryTotals): AsyncGenerator<string> {
  yield markup`${pageStart(plural(totals.total, "execution"), "History report")}${overview(selection, totals)}`.source;
  const inFull: string[] = [];
  for await (const execution of summariesOf(selection)) {
    if (inFull.length === 0) {
      const columns = ["Started", "Limits", "What happened", "Caller or container"];
      yield markup`${heading(2, "Executions, newest first")}${tableStart("", columns)}`.source;
    }
    yield indexRow(execution, inFull.length < MAX_IN_FULL).source;
    if (inFull.length < MAX_IN_FULL) inFull.push(execution.id);
  }
  if (inFull.length > 0) yield TABLE_END.source;
  for (const id of inFull) {
    const execution = await readExported(selection.store, id);
    if (execution) yield executionArticle(execution, true).source;
  }
  yield pageEnd().source;
}
