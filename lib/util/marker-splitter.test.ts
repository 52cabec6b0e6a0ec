import fc from "fast-check";
import { expect, it } from "vitest";
import { MarkerSplitter } from "./marker-splitter";

it("finds the first marker wherever the chunks are cut, and loses no byte", () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "c"), maxLength: 5 }));
  const property = fc.property(chunks, (parts) => {
    const all = [...parts, "aab", "tail"];
    const splitter = new MarkerSplitter(Buffer.from("aab"));
    let before = "";
    for (const [index, part] of all.entries()) {
      const found = splitter.split(Buffer.from(part));
      before += found.before.toString();
      if (!found.after) continue;
      expect(before).toBe(all.join("").split("aab")[0]);
      expect(`${before}aab${found.after.toString()}${all.slice(index + 1).join("")}`).toBe(all.join(""));
      return true;
    }
    return false;
  });
  fc.assert(property, { seed: 1 });
});
