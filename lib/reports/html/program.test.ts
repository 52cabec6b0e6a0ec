import { expect, it } from "vitest";
import type { MimeBundle } from "../../contract";
import { newExecution } from "../../store/fixtures/scratch-store";
import { markup } from "./markup";
import { programSections } from "./program";

function reportOf(...results: MimeBundle[]) {
  const { execution, ...input } = newExecution("");
  const outputs = { stdout: "", stderr: "", results, error: null, events: [], samples: [], exportedBy: "" };
  return markup`${programSections({ ...execution, request: { ...execution.request, ...input }, ...outputs }, 2)}`
    .source;
}

it("shows a step's results as text and pictures, and never as markup", () => {
  const report = reportOf(
    { "text/plain": "<b>table</b>", "text/html": "<script>1</script>", "image/svg+xml": "<svg/>" },
    { "image/png": "iVBORw0KGgo=" },
    { "image/png": '" onerror="1' },
  );
  expect(report).toContain("&lt;b&gt;table");
  expect(report.match(/src="[^"]*"/g)).toEqual(['src="data:image/png;base64,iVBORw0KGgo="']);
  expect(report).not.toMatch(/script|svg|onerror/);
});
