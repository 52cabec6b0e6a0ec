// Runs a TypeScript script on a fresh clone. It is plain JavaScript because nothing is installed yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});

function fail(message) {
  console.error(message);
  process.exit(1);
}

function isInstalled() {
  // npm writes this file last, so an interrupted install leaves none.
  const installed = readJson("node_modules/.package-lock.json").packages ?? {};
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

const oldest = readJson("package.json").engines.node.replace(">=", "");
if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) < 0) {
  fail(`limitproof needs Node ${oldest} or later, and this is ${process.versions.node}.`);
}

if (!isInstalled()) {
  console.log("Installing the npm packages.");
  // No package needs its install script, and without them nothing is compiled or fetched from elsewhere.
  const command = "npm ci --include=dev --ignore-scripts --no-audit --no-fund";
  if (spawnSync(command, { shell: true, stdio: "inherit" }).status !== 0) fail(`This failed: ${command}`);
}

const [script] = process.argv.splice(2, 1);
(await import("tsx/esm/api")).register();
await import(pathToFileURL(script).href).catch((error) => fail(error.message));
