import { renderToStaticMarkup } from "react-dom/server";
import { expect, it } from "vitest";
import { TONE_TEXT } from "@/components/controls/tone";
import { judge } from "@/lib/limits/fixtures/judged";
import { VerdictTable } from "./verdict-table";

const blank = (limit: "cpu" | "memory") => judge(limit, null, new Map());
const held = { ...blank("cpu"), status: "enforced" as const };
const lost = { ...blank("memory"), status: "not-enforced" as const, flagged: true, everNotEnforced: true };

it("draws only a flagged limit as bad, and puts it first", () => {
  expect(renderToStaticMarkup(<VerdictTable verdicts={[held]} />)).not.toContain(TONE_TEXT.bad);
  const html = renderToStaticMarkup(<VerdictTable verdicts={[held, lost]} />);
  expect(html).toContain(TONE_TEXT.bad);
  expect(html).toMatch(/Memory.*Not enforced.*CPU.*Enforced/s);
});

it("shows markup in a summary as text", () => {
  const html = renderToStaticMarkup(<VerdictTable verdicts={[{ ...lost, summary: "<img src=x>" }]} />);
  expect(html).toContain("&lt;img src=x&gt;");
  expect(html).not.toContain("<img");
});
