import { readFileSync } from "node:fs";
import type { OpenApiDocument } from "../../lib/api/openapi";
import { packagePath } from "../../lib/util/package-path";

export const API_FILE = packagePath("docs", "openapi.json");
export const CLI_FILE = packagePath("docs", "cli-flags.txt");

export function promisedApi(): OpenApiDocument {
  return JSON.parse(readFileSync(API_FILE, "utf8")) as OpenApiDocument;
}

export function promisedCli(): string[] {
  return readFileSync(CLI_FILE, "utf8").trim().split(/\r?\n/);
}
