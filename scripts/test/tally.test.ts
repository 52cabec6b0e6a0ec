import { expect, it } from "vitest";
import { Tally } from "./tally";

const file = (name: string, status: string, ...tests: string[]) => ({
  name,
  status,
  assertionResults: tests.map((each) => ({ fullName: `a ${each} test`, status: each })),
});

it("names what was left out, and fails on it only in CI", () => {
  const tally = new Tally();
  tally.addVitest({ testResults: [file("a.test.ts", "passed", "passed", "skipped")] });
  expect(tally.summary(false)).toEqual({
    ok: true,
    text: "Left out (1):\n  a.test.ts: a skipped test\n1 passed, 0 failed",
  });
  expect(tally.summary(true)).toMatchObject({ ok: false, text: expect.stringMatching(/\n1 passed, 1 failed$/) });
});

it("counts a file that broke before its tests as one failure", () => {
  const tally = new Tally();
  tally.addVitest({ testResults: [file("a.test.ts", "failed", "skipped"), file("b.test.ts", "failed", "failed")] });
  expect(tally).toMatchObject({ passed: 0, failed: ["a.test.ts", "b.test.ts: a failed test"], leftOut: [] });
});

it("walks Playwright's nested suites, and takes a flaky test for a failure", () => {
  const specs = ["expected", "skipped", "flaky"].map((status) => ({ title: status, tests: [{ status }] }));
  const tally = new Tally();
  tally.addPlaywright({ suites: [{ title: "a.spec.ts", suites: [{ title: "Run", specs }] }] });
  expect(tally).toMatchObject({ passed: 1, failed: ["a.spec.ts: Run: flaky"], leftOut: ["a.spec.ts: Run: skipped"] });
});

it("ends with why each test failed, without colours", () => {
  const tally = new Tally();
  const assertionResults = [{ fullName: "adds", status: "failed", failureMessages: ["expected 1\n\nto be 2"] }];
  tally.addVitest({ testResults: [{ name: "a.test.ts", status: "failed", assertionResults }] });
  const results = [{ errors: [{ message: "\x1b[31mtimed out\x1b[39m" }] }];
  tally.addPlaywright({ specs: [{ title: "opens", tests: [{ status: "unexpected", results }] }] });
  expect(tally.summary(true).text).toBe(
    "Failed:\n  a.test.ts: adds\n      expected 1\n      to be 2\n  opens\n      timed out\n0 passed, 2 failed",
  );
});
