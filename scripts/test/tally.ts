import { stripVTControlCharacters } from "node:util";

interface VitestReport {
  testResults: {
    name: string;
    status: string;
    message?: string;
    assertionResults: { fullName: string; status: string; failureMessages?: string[] }[];
  }[];
}

interface PlaywrightSuite {
  title: string;
  suites?: PlaywrightSuite[];
  specs?: { title: string; tests: { status: string; results?: { errors: { message: string }[] }[] }[] }[];
}

const REASON_LINES = 25;

/** A failure's name with the start of its error, since the end of a long log may be all that a reader is given. */
function withReason(name: string, error = ""): string {
  const lines = stripVTControlCharacters(error).split("\n").filter(Boolean);
  return [name, ...lines.slice(0, REASON_LINES)].join("\n      ");
}

/** The results of all suites. A test that did not run is named, never just counted. */
export class Tally {
  passed = 0;
  readonly failed: string[] = [];
  readonly leftOut: string[] = [];

  addVitest(report: unknown): void {
    for (const file of (report as VitestReport).testResults) {
      const name = file.name.replace(`${process.cwd()}/`, "");
      // A file that cannot load, or whose hook throws, fails with no failed test: the rest show as skipped.
      const broken = file.status === "failed" && !file.assertionResults.some(({ status }) => status === "failed");
      if (broken) this.failed.push(withReason(name, file.message));
      for (const { fullName, status, failureMessages } of file.assertionResults) {
        if (status === "passed") this.passed++;
        else if (status === "failed") this.failed.push(withReason(`${name}: ${fullName}`, failureMessages?.[0]));
        else if (!broken) this.leftOut.push(`${name}: ${fullName}`);
      }
    }
  }

  addPlaywright(report: unknown, path: string[] = []): void {
    const { suites = [], specs = [] } = report as PlaywrightSuite;
    for (const suite of suites) this.addPlaywright(suite, [...path, suite.title]);
    for (const { title, tests } of specs) {
      const name = [...path, title].join(": ");
      for (const { status, results } of tests) {
        if (status === "expected") this.passed++;
        else if (status === "skipped") this.leftOut.push(name);
        else this.failed.push(withReason(name, results?.[0]?.errors[0]?.message));
      }
    }
  }

  /** In CI, a test that was left out has failed. */
  summary(ci: boolean): { text: string; ok: boolean } {
    const list = (title: string, names: string[]): string[] =>
      names.length > 0 ? [title, ...names.map((name) => `  ${name}`)] : [];
    const failures = this.failed.length + (ci ? this.leftOut.length : 0);
    const lines = [
      ...list(ci ? "Left out, which CI does not allow:" : `Left out (${this.leftOut.length}):`, this.leftOut),
      ...list("Failed:", this.failed),
      `${this.passed} passed, ${failures} failed`,
    ];
    return { text: lines.join("\n"), ok: failures === 0 };
  }
}
