import { readFileSync } from "node:fs";
import { packagePath } from "./package-path";

/** A script of shell/, without its comments and indentation, since shells read a connection one byte at a time. */
export function shellScript(name: "files" | "holder" | "launcher" | "probe" | "repl" | "show"): string {
  const lines = readFileSync(packagePath("shell", `${name}.sh`), "utf8").split("\n");
  return lines
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"))
    .join("\n");
}
