import { writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { openApiDocument } from "../../lib/api/openapi";
import { ROUTES } from "../../lib/api/routes";
import { createProgram } from "../../lib/cli/program";
import { brokenApiPromises } from "./api-promises";
import { brokenCliPromises, cliPromises } from "./cli-promises";
import { API_FILE, CLI_FILE, promisedApi, promisedCli } from "./promised";

const [api, cli] = [openApiDocument(ROUTES), cliPromises(createProgram())];
const broken = process.argv.includes("--force")
  ? []
  : [...brokenApiPromises(promisedApi(), api), ...brokenCliPromises(promisedCli(), cli)];

if (broken.length > 0) {
  console.error(
    `${broken.join("\n")}\n\nCallers rely on these. If none was ever released: npm run promises -- --force`,
  );
  process.exitCode = 1;
} else {
  const style = { ...(await resolveConfig(API_FILE)), parser: "json" };
  writeFileSync(API_FILE, await format(JSON.stringify(api), style));
  writeFileSync(CLI_FILE, `${cli.join("\n")}\n`);
  console.log(`Wrote ${API_FILE} and ${CLI_FILE}.`);
}
