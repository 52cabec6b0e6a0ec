import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { format } from "prettier";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { packagePath } from "../util/package-path";
import { configSchema } from "./config-schema";

const PUBLISHED = packagePath("deploy", "limitproof.schema.json");

it("publishes the schema that the loader uses (`npx vitest run -u lib/config` writes it again)", async () => {
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7", reused: "ref" });
  await expect(await format(JSON.stringify(schema), { parser: "json", printWidth: 120 })).toMatchFileSnapshot(
    PUBLISHED,
  );
});

it("lets an editor accept the example and mark a mistake", () => {
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  const validate = new Ajv({ strict: false }).compile(schema);
  const example = parse(readFileSync(packagePath("deploy", "limitproof.example.yaml"), "utf8"));
  expect(validate(example)).toBe(true);
  expect(validate({ ...example, profiles: { big: { limits: { memry: "1g" } } } })).toBe(false);
});
