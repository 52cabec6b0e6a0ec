import { expect, test } from "vitest";
import { schemaDrift } from "./prisma-diff";

test("the migrations build exactly the Prisma schema", async () => {
  expect(await schemaDrift()).toBeNull();
});
