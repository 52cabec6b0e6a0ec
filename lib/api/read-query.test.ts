import { expect, it } from "vitest";
import { historyQuerySchema } from "../contract";
import { readQuery } from "./read-query";

const read = (parameters: Record<string, string[]>) => readQuery(historyQuerySchema, parameters);

it("keeps every label, and takes a repeated value once", () => {
  expect(read({ label: ["eval=nope", "model=a"], kind: ["managed", "managed"], q: [""] })).toEqual({
    label: ["eval=nope", "model=a"],
    kind: "managed",
    limit: 50,
  });
});

it.each(["outcome", "engine", "limit"])("refuses two values of %s by name", (name) => {
  expect(() => read({ [name]: ["1", "2"] })).toThrow(`${name}: is given too often`);
});
