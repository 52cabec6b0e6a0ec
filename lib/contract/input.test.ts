import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  checkInput,
  executionRequestSchema,
  formatBytes,
  formatDuration,
  GIB,
  LIMIT_NAMES,
  MIB,
  parseInput,
  parseSize,
} from ".";

fc.configureGlobal({ seed: 1, numRuns: 300 });

describe("sizes", () => {
  it.each(["256m", "256M", "256MiB", "256 mb", " 256Mi ", "0.25g", "262144k", "268435456", "268435456B"])(
    "reads %j",
    (text) => {
      expect(parseSize(text)).toBe(256 * MIB);
    },
  );

  it.each(["", "m", "256x", "-1", "1.5", "1,5g", "1e3", "0x10", "256 m b", "99999999999t"])("refuses %j", (text) => {
    expect(parseSize(text)).toBeNull();
  });

  it("gives a whole number of bytes or nothing", () => {
    const text = fc.string({ unit: fc.constantFrom(..."0199. kMgTib-e") });
    fc.assert(fc.property(text, (typed) => parseSize(typed) === null || Number.isSafeInteger(parseSize(typed))));
  });

  it("reads back what it prints, to within its rounding", () => {
    const close = (bytes: number) => Math.abs((parseSize(formatBytes(bytes)) ?? NaN) - bytes) <= bytes * 0.05;
    fc.assert(fc.property(fc.nat(2 ** 45), close));
    expect([0, 1023, MIB - 1, 1.5 * GIB].map(formatBytes)).toEqual(["0 B", "1023 B", "1 MiB", "1.5 GiB"]);
  });
});

it("rounds a duration into the next unit", () => {
  const printed = [999.4, 999.6, 59_949, 59_951, 3_599_600, 7_800_000].map(formatDuration);
  expect(printed).toEqual(["999 ms", "1 s", "59.9 s", "1 min", "1 h", "2 h 10 min"]);
});

describe("a request", () => {
  it.each([
    [{ limits: { memory: "256x" } }, 'limits.memory: "256x" is not a size; try 256m'],
    [{ limits: { memory: 256 } }, "limits.memory: 256 B is below the smallest allowed, 6 MiB"],
    [{ limits: { cpu: 0 } }, "limits.cpu: must be 0.01 cores or more"],
    [{ limits: { cpus: 1 } }, "limits.cpus: is not a known field; use cpu, memory"],
    [{ limits: { network: { mode: "host" } } }, 'limits.network.mode: must be {"mode": "none"} or'],
    [{ limits: { io: {} } }, "limits.io: needs a rate"],
    [{ code: undefined }, "code: is required"],
    [{ code: "a\0" }, "code: holds a NUL"],
    [{ command: "ls" }, "command: send code or command, not both"],
    [{ env: { "A=B": "" } }, "env.A=B: is not a variable name"],
    [{ files: [{ path: "a/../../b", content: "" }] }, "files.0.path: must be a relative path"],
    [{ image: "a/../b" }, "image: is not an image name"],
    [{ stdin: "é", stdinEncoding: "base64" }, "stdin: is not base64"],
  ])("with %j names the field and the fix", (fields, message) => {
    expect(() => parseInput(executionRequestSchema, { code: "1", ...fields })).toThrow(message);
  });

  it("tells a lifted limit from one that is left alone", () => {
    const limits = { memory: "1g", pids: null, seccomp: false };
    expect(parseInput(executionRequestSchema, { code: "", limits }).limits).toEqual({
      memory: GIB,
      pids: null,
      seccomp: null,
    });
  });

  it("of any JSON is taken or explained", () => {
    const anyOf = (names: string[]) =>
      fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
    const fields = Object.keys(executionRequestSchema.shape);
    fc.assert(
      fc.property(anyOf(fields), anyOf(LIMIT_NAMES), (request, limits) => {
        const result = checkInput(executionRequestSchema, { code: "1", limits, ...request });
        return "value" in result || result.problems.every(({ path }) => fields.includes(String(path[0])));
      }),
    );
  });
});
