import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { STARTER_IMAGE } from "../../lib/images/starter-image";
import { packagePath } from "../../lib/util/package-path";
import { output } from "../../scripts/setup/commands";
import { dockerCli } from "./docker-cli";
import { runFolder, USERS_ENGINE_FILE } from "./lab-run";
import { ensureImage } from "./test-image";

let prepared: Promise<string> | undefined;

/** The URL of the engine that the Docker CLI would use, with the test image on it. */
export function usersEngine(): Promise<string> {
  return (prepared ??= prepare());
}

async function prepare(): Promise<string> {
  const url = await output("docker", ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]);
  await dockerCli(url, ["version"]);
  writeFileSync(join(runFolder(), USERS_ENGINE_FILE), url);
  if (process.platform === "linux") await ensureImage(url);
  else await dockerCli(url, ["build", "--tag", STARTER_IMAGE, packagePath("e2e/lab/image")]);
  return url;
}
