import { executionRequestSchema, parseInput, type Caller } from "../contract";
import type { Backend } from "../mcp/backend";
import { allowanceOf } from "../policy/allowance";
import { offerOf } from "../present/models/offer";
import type { WorkspaceKey } from "../store/workspace-writes";
import { WorkspaceFiles } from "../workspaces/workspace-files";
import { explainError } from "./error-response";
import type { Services } from "./services";
import { visible, visibleArtifact } from "./visible";

/** The tools' way to the running parts, under the rules and with the errors of the routes. */
export async function mcpBackend(services: Services, caller: Caller, siteUrl: string): Promise<Backend> {
  const { policy, runner, store, log } = services;
  const files = new WorkspaceFiles(services);
  const allowance = allowanceOf(policy, caller);
  const keyOf = (name: string): WorkspaceKey => ({ caller: caller.name, name });
  const explained = (error: unknown): never => {
    throw explainError(error, log);
  };
  return {
    offer: await offerOf(allowance, runner.runtimes(allowance.profiles)),
    siteUrl,
    async start(input) {
      const request = parseInput(executionRequestSchema, input);
      const { id, finished } = await runner.submit({ request, given: Object.keys(input), caller }).catch(explained);
      return { id, finished: finished.catch(explained) };
    },
    kill: (id) => runner.kill(id, caller.name),
    execution: async (id) => visible(await store.executions.get(id).catch(explained), caller),
    artifact: (id, path) => visibleArtifact(store, id, path, caller).catch(explained),
    endRepl: (name) => runner.repls.remove(caller.name, name, caller.name),
    listFiles: (workspace, query) => files.list(keyOf(workspace), query).catch(explained),
    async readFile(workspace, path) {
      const { file, chunks } = await files.read(keyOf(workspace), path).catch(explained);
      return { sizeBytes: file.sizeBytes, chunks };
    },
    writeFile: (workspace, path, bytes, signal) =>
      files.write(keyOf(workspace), { path, chunks: [bytes], signal }).catch(explained),
  };
}
