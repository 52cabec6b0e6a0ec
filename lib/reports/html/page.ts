import { createHash } from "node:crypto";
import { VERSION } from "../../util/version";
import { formatInstant } from "../wording";
import { markup, Markup } from "./markup";
import { STYLE } from "./style";

const STYLE_HASH = createHash("sha256").update(STYLE).digest("base64");

/** Nothing may run or load but the one style sheet. It is in the page too, so that it holds for a saved copy. */
export const REPORT_POLICY = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; img-src data:; base-uri 'none'; form-action 'none'`;

export function pageStart(title: string, kind: string): Markup {
  return markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${new Markup(REPORT_POLICY)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title} · limitproof</title>
    <style>${new Markup(STYLE)}</style></head>
    <body><header><span><b>limitproof</b> · ${kind}</span>
    <span class="muted">Written ${formatInstant(new Date().toISOString())}</span></header><main>`;
}

export function pageEnd(): Markup {
  return markup`</main><footer>End of report. It records which limits held on that host at that time. Limits contain
    resources; they do not make code safe. This file is not signed. To judge the evidence again, export JSON Lines and
    run <code>limitproof verify</code>. Written by limitproof ${VERSION}.</footer></body></html>\n`;
}
