import { expect, it } from "vitest";
import { capacityOf, type EngineView } from "./engine";

it.each([
  ["the largest host's", { hosts: [{ cpus: 2 }, { cpus: 8 }], facts: { cpus: 4 } }, 8],
  ["the last that was known, while the engine is down", { hosts: [], facts: { cpus: 4 } }, 4],
  ["unknown for an engine that has never answered", { hosts: [], facts: null }, undefined],
])("an engine's capacity is %s", (_case, engine, cpus) => {
  expect(capacityOf(engine as unknown as EngineView, "cpus")).toBe(cpus);
});
