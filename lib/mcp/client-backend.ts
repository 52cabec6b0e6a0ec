import type { Client } from "../client";
import type { Backend } from "./backend";

export async function clientBackend(client: Client, siteUrl: string): Promise<Backend> {
  return {
    allowance: await client.getAllowance(),
    siteUrl,
    async start(request) {
      const { id } = await client.run({ ...request, wait: false });
      return { id, finished: client.follow(id) };
    },
    kill: (id) => client.killExecution(id),
    artifact: (id, path) => client.getArtifact(id, path),
  };
}
