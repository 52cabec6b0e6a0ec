import type { EngineEndpoint } from "../engine/engine";
import { connect, explainUnreachable } from "./connect";
import { discoverEndpoints, type ExplicitEngine } from "./discovery";
import { DockerEngine, type DockerOptions } from "./docker-engine";

/** The Docker and Podman engines that the operator named, or else those that the Docker CLI would find now. */
export function dockerEndpoints(explicit: readonly ExplicitEngine[], options: DockerOptions): EngineEndpoint[] {
  return discoverEndpoints(explicit).map((endpoint) => ({
    ...endpoint,
    connect: async (maker) => new DockerEngine(await connect(endpoint), endpoint, maker, options),
    explain: (error) => explainUnreachable(endpoint, error),
  }));
}
