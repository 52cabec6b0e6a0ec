import { type Assurance, type Verdict, type VerdictStatus } from "../../contract";
import { ASSURANCE_WORDS, STATUS_WORDS } from "../../present/verdict-words";
import { markup, Markup, type Content } from "./markup";

export type Tone = "good" | "warn" | "bad" | "plain";

/** A sign beside the word, since a printout may have no colour. */
const SIGNS: Record<Tone, string> = { good: "✓", warn: "?", bad: "✕", plain: "–" };

const STATUS_TONES: Record<VerdictStatus, Tone> = {
  enforced: "good",
  "not-enforced": "bad",
  "not-set": "plain",
  unverified: "warn",
  "not-applicable": "plain",
};

export const ASSURANCES: Record<Assurance, [Tone, string]> = {
  held: ["good", ASSURANCE_WORDS.held],
  flagged: ["bad", ASSURANCE_WORDS.flagged],
  waived: ["bad", ASSURANCE_WORDS.waived],
  unverified: ["warn", ASSURANCE_WORDS.unverified],
  "no-limits": ["plain", ASSURANCE_WORDS["no-limits"]],
  "not-run": ["plain", ASSURANCE_WORDS["not-run"]],
  pending: ["plain", ASSURANCE_WORDS.pending],
};

export function status(tone: Tone, word: string): Markup {
  return markup`<span class="status ${tone}"><span aria-hidden="true">${SIGNS[tone]}</span> ${word}</span>`;
}

export function verdictStatus(verdict: Verdict): Markup {
  return status(verdict.flagged ? "bad" : STATUS_TONES[verdict.status], STATUS_WORDS[verdict.status]);
}

export function banner(tone: Tone, word: string, content: Content): Markup {
  return markup`<div class="banner ${tone}">${status(tone, word)} ${content}</div>`;
}

export function heading(level: number, text: string, style: "title" | "heading" = "heading"): Markup {
  return markup`<h${level} class="${style}">${text}</h${level}>`;
}

export function tableStart(style: string, columns: string[]): Markup {
  const heads = columns.map((column) => markup`<th scope="col">${column}</th>`);
  return markup`<table class="${style}"><thead><tr>${heads}</tr></thead><tbody>`;
}

export const TABLE_END = new Markup("</tbody></table>");

export function table(style: string, columns: string[], rows: Content[]): Markup {
  return markup`${tableStart(style, columns)}${rows}${TABLE_END}`;
}

/** Those with no content are left out. */
export function facts(entries: [name: string, content: Content, width?: "wide"][]): Markup {
  const known = entries.filter(([, content]) => content != null && content !== false && content !== "");
  return markup`<dl>${known.map(([name, content, width]) => markup`<div class="${width}"><dt>${name}</dt><dd>${content}</dd></div>`)}</dl>`;
}

export function code(text: string | null): Markup | null {
  return text ? markup`<code>${text}</code>` : null;
}

/** A browser drops one line break after the tag, so this gives it one. */
export function block(content: Content, style = "block"): Markup {
  return markup`<pre class="${style}">\n${content}</pre>`;
}
