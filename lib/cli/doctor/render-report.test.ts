import { expect, it } from "vitest";
import { renderReport } from "./render-report";
import { reportOn, type EngineReport } from "./report";

const silent = (name: string, code: string, fields: Partial<EngineReport> = {}) =>
  ({ name, url: "", origin: "socket", cause: { code, message: code }, fix: null, ...fields }) as EngineReport;

it("gives one line to products that are not installed, unless they are the default or were named", () => {
  const text = renderReport(
    reportOn([
      silent("default", "not-installed", { isDefault: true }),
      silent("desktop", "not-installed"),
      silent("podman", "not-running"),
      silent("named", "not-installed", { origin: "flag" }),
    ]),
  );
  expect(text.match(/^[a-z]+/gm)).toEqual(["default", "podman", "named"]);
  expect(text).toContain("not installed: desktop.");
});
