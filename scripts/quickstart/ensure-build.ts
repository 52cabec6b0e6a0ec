import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { npm } from "../setup/commands";

const SOURCE_FOLDERS = ["app", "components", "lib", "prisma"];
const SOURCE_FILES = ["package-lock.json", "next.config.js", "scripts/bundle.ts"];
const OUTPUTS = ["dist/cli.js", ".next/BUILD_ID"];

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Builds unless the last build is newer than every source. */
export async function ensureBuild(): Promise<void> {
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  );
  if (Math.min(...OUTPUTS.map(changedAt)) > Math.max(...[...sources, ...SOURCE_FILES].map(changedAt))) return;
  console.log("Building.");
  // In development the server compiles the pages itself.
  const script = process.env.LIMITPROOF_DEV === "1" ? "build:cli" : "build";
  if (!(await npm(["run", "--silent", script]))) throw new Error("The build failed.");
}
