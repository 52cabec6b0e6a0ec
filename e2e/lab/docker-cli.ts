import { output } from "../../scripts/setup/commands";

export function dockerCli(url: string, args: string[]): Promise<string> {
  return output("docker", args, { env: { ...process.env, DOCKER_HOST: url, DOCKER_CONTEXT: undefined } });
}

export async function removeLabelled(url: string, label: string): Promise<void> {
  const list = () => dockerCli(url, ["ps", "--all", "--quiet", "--filter", `label=${label}`]);
  const ids = await list();
  if (!ids) return;
  await dockerCli(url, ["rm", "--force", "--volumes", ...ids.split("\n")]).catch((error: Error) => {
    // A container started with --rm may have got there first.
    if (!/already in progress|No such container/.test(error.message)) throw error;
  });
}
