import { Command } from "commander";
import { LimitproofError } from "../../contract";
import { discoverEndpoints, parseEngineFlag, type Endpoint } from "../../docker/discovery";
import { buildStarterImage, STARTER_IMAGE } from "../../images/starter-image";
import { collect } from "../options";

export function imageCommand(): Command {
  const buildLocal = new Command("build-local")
    .description(`build ${STARTER_IMAGE} from this host's own sh tools, Python and Node, with no registry`)
    .option("--engine <NAME=URL>", "build on this engine instead of the default one; may be repeated", collect)
    .action(async ({ engine = [] }: { engine?: string[] }) => {
      const endpoints = discoverEndpoints(engine.map(parseEngineFlag));
      for (const endpoint of endpoints) if (engine.length > 0 || endpoint.isDefault) await buildOn(endpoint);
    });
  return new Command("image").description("make images for sandboxes").addCommand(buildLocal);
}

async function buildOn(endpoint: Endpoint): Promise<void> {
  const { connect, explainUnreachable } = await import("../../docker/connect");
  const { api: engine } = await connect(endpoint).catch((error: unknown) => {
    const { cause, fix } = explainUnreachable(endpoint, error);
    throw new LimitproofError("engine-unreachable", [cause.message, fix.summary, ...fix.commands].join("\n"));
  });
  try {
    const { contents, warnings } = await buildStarterImage(engine);
    console.log(`Built ${STARTER_IMAGE} on ${endpoint.name}, with ${contents}.`);
    for (const warning of warnings) console.error(warning);
  } finally {
    engine.close();
  }
}
