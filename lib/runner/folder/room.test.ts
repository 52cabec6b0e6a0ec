import { expect, it } from "vitest";
import { MIB } from "../../contract";
import { DEFAULT_POLICY } from "../../policy/policy";
import { STRICT } from "../../policy/strict";
import { byPath } from "../../store/folder-entry";
import { withRoom } from "./room";

const holding = (mib: number) =>
  byPath([{ path: "f", type: "file", mode: 0, mtime: "0.0", sizeBytes: mib * MIB, content: "" }]);

it.each([
  { held: 0, sized: false, ceilings: {}, tmpfs: 272, memory: 256 },
  { held: 100, sized: false, ceilings: {}, tmpfs: 272, memory: 352 },
  { held: 100, sized: true, ceilings: {}, tmpfs: 116, memory: 352 },
  { held: 100, sized: false, ceilings: { memory: 300 * MIB, tmpfs: 128 * MIB }, tmpfs: 128, memory: 300 },
])(
  "a workspace of $held MiB gets $tmpfs MiB of scratch and $memory MiB of memory",
  ({ held, sized, ceilings, tmpfs, memory }) => {
    const { limits } = withRoom(STRICT.limits, holding(held), sized, { ...DEFAULT_POLICY, ceilings });
    expect(limits).toEqual({ ...STRICT.limits, tmpfs: tmpfs * MIB, memory: memory * MIB });
  },
);

it("names the ceiling that a workspace does not fit under", () => {
  const policy = { ...DEFAULT_POLICY, ceilings: { tmpfs: 64 * MIB } };
  expect(() => withRoom(STRICT.limits, holding(100), false, policy)).toThrow("ceiling on tmpfs is 64 MiB");
});
