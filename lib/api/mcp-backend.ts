import { executionRequestSchema, parseInput, type Caller } from "../contract";
import type { Backend } from "../mcp/backend";
import { allowanceOf } from "../policy/allowance";
import { explainError } from "./error-response";
import type { Services } from "./services";
import { visibleArtifact } from "./visible";

/** The tools' way to the running parts, under the rules and with the errors of the routes. */
export function mcpBackend({ policy, runner, store, log }: Services, caller: Caller, siteUrl: string): Backend {
  const explained = (error: unknown): never => {
    throw explainError(error, log);
  };
  return {
    allowance: allowanceOf(policy, caller),
    siteUrl,
    async start(input) {
      const request = parseInput(executionRequestSchema, input);
      const { id, finished } = await runner.submit({ request, given: Object.keys(input), caller }).catch(explained);
      return { id, finished: finished.catch(explained) };
    },
    kill: (id) => runner.kill(id, caller.name),
    artifact: (id, path) => visibleArtifact(store, id, path, caller).catch(explained),
  };
}
