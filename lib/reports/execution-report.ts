import type { ExportedExecution } from "../contract";
import { executionArticle } from "./html/execution-article";
import { markup } from "./html/markup";
import { pageEnd, pageStart } from "./html/page";

/** One HTML file that needs nothing else to open. */
export function executionReport(execution: ExportedExecution): string {
  const start = pageStart(`Execution ${execution.id}`, "Execution report");
  return markup`${start}${executionArticle(execution, false)}${pageEnd()}`.source;
}
