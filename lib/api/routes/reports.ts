import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { exportQuerySchema, visibleOwner } from "../../contract";
import { csvExport } from "../../reports/csv-export";
import { executionReport } from "../../reports/execution-report";
import { htmlExport } from "../../reports/html-export";
import { REPORT_POLICY } from "../../reports/html/page";
import { jsonlExport } from "../../reports/jsonl-export";
import { readExported } from "../../reports/selection";
import { defineRoute, type Route } from "../route";
import { visible } from "../visible";

const FORMATS = {
  html: { type: "text/html", write: htmlExport },
  jsonl: { type: "application/x-ndjson", write: jsonlExport },
  csv: { type: "text/csv", write: csvExport },
};

function fileHeaders(type: string, disposition: "inline" | "attachment", name: string): Record<string, string> {
  return {
    "content-type": `${type}; charset=utf-8`,
    "content-disposition": `${disposition}; filename="limitproof-${name}"`,
    "content-security-policy": `${REPORT_POLICY}; frame-ancestors 'none'`,
  };
}

async function* whileAllowed(parts: AsyncIterable<string>, stillAllowed: () => boolean): AsyncGenerator<string> {
  for await (const part of parts) {
    if (!stillAllowed()) throw new Error("its token was revoked");
    yield part;
  }
}

export const reportRoutes: Route[] = [
  defineRoute({
    name: "exportExecutions",
    method: "GET",
    path: "/executions/export",
    scope: "read",
    summary: "Every execution that matches, newest first, as an HTML report, JSON Lines or CSV",
    query: exportQuerySchema,
    response: Object.values(FORMATS).map(({ type }) => type),
    async handle({ store, fleet, signer, query: { format, ...filter }, caller, http, log }) {
      const owner = visibleOwner(caller);
      const engines = fleet.list().map((link) => link.name);
      // Counting first also finds a bad filter while an error can still be sent.
      const totals = {
        ...(await store.history.count(filter, owner)),
        gaps: await store.coverage.gaps(filter, engines),
      };
      const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
      const headers = fileHeaders(FORMATS[format].type, "attachment", `${stamp}.${format}`);
      if (http.env.incoming.method === "HEAD") return new Response(null, { headers });

      const parts = whileAllowed(
        FORMATS[format].write({ store, filter, owner, signer }, totals),
        http.var.stillAllowed,
      );
      // A failure cuts the connection, so that no client takes part of an export for the whole.
      pipeline(Readable.from(parts, { objectMode: false }), http.env.outgoing.writeHead(200, headers)).catch(
        (err: unknown) => log.warn({ err }, "an export did not finish"),
      );
      return RESPONSE_ALREADY_SENT;
    },
  }),
  defineRoute({
    name: "getReport",
    method: "GET",
    path: "/executions/:id/report",
    scope: "read",
    summary: "One self-contained HTML file: code, output, charts, verdicts and raw evidence",
    response: ["text/html"],
    async handle({ store, param, caller }) {
      const { id } = visible(await store.executions.summary(param("id")), caller);
      const report = executionReport(visible(await readExported(store, id), caller));
      return new Response(report, { headers: fileHeaders("text/html", "inline", `${id}.html`) });
    },
  }),
];
