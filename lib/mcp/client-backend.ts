import type { Client } from "../client";
import { offerOf } from "../present/models/offer";
import type { Backend } from "./backend";

export async function clientBackend(client: Client, siteUrl: string): Promise<Backend> {
  return {
    offer: await offerOf(await client.getAllowance(), client.listRuntimes()),
    siteUrl,
    async start(request) {
      const { id } = await client.run({ ...request, wait: false });
      return { id, finished: client.follow(id) };
    },
    kill: (id) => client.killExecution(id),
    execution: (id) => client.getExecution(id),
    artifact: (id, path) => client.getArtifact(id, path),
    endRepl: (name) => client.deleteRepl(name),
    listFiles: (workspace, query) => client.listFiles(workspace, query),
    async readFile(workspace, path) {
      const [[file], { body }] = [
        await client.listFiles(workspace, { under: path, depth: 1 }),
        await client.getFile(workspace, path),
      ];
      return { sizeBytes: file?.sizeBytes ?? 0, chunks: body as unknown as AsyncIterable<Uint8Array> };
    },
    writeFile: (workspace, path, bytes, signal) => client.putFile(workspace, path, bytes, {}, { signal }),
  };
}
