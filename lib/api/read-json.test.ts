import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { REQUEST_CAPS } from "../contract";
import { shapeGuard } from "./read-json";

const depthOf = (value: unknown): number =>
  typeof value === "object" && value !== null ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

describe("shapeGuard", () => {
  it("counts nesting as a parser would, whatever the strings hold and however the text is cut", () => {
    const text = fc.string({ unit: fc.constantFrom("[", "]", "{", '"', "\\", ",", "é") });
    fc.assert(
      fc.property(
        fc.jsonValue({ maxDepth: 3 }),
        text,
        fc.nat(20),
        fc.integer({ min: 1, max: 9 }),
        (inner, noise, wraps, step) => {
          const value = Array.from({ length: wraps }).reduce((held) => [noise, held], inner);
          const bytes = Buffer.from(JSON.stringify(value));
          const guard = shapeGuard();
          const feed = () => {
            for (let at = 0; at < bytes.length; at += step) guard(bytes.subarray(at, at + step));
          };
          if (depthOf(value) > REQUEST_CAPS.nesting) expect(feed).toThrow("is nested over");
          else expect(feed).not.toThrow();
        },
      ),
      { seed: 22, numRuns: 300 },
    );
  });
});
