import { Argument, Command, Option } from "commander";
import { DEMO_NAMES, DEMOS, type DemoName } from "../../contract";
import { printLines } from "../terminal/lines";
import { paint } from "../terminal/paint";

interface DemoFlags {
  engine?: string;
  image?: string;
  config?: string;
  recorded?: boolean;
}

const HELP = `
Demos:
${DEMO_NAMES.map((name) => `  ${name.padEnd(10)}${DEMOS[name].description}`).join("\n")}

Exit codes:
  0  the limit held, or the recording was shown
  1  the limit was not enforced or not verified, or the demo could not run`;

export function demoCommand(): Command {
  return new Command("demo")
    .description("run one load without a limit and then with it; with no engine, show a recording; needs no server")
    .addArgument(new Argument("[demo]", "which load").choices(DEMO_NAMES).default("loops"))
    .option("--engine <NAME[=URL]>", "use this engine instead of the default one, by its URL or its name")
    .option("--image <IMAGE>", "run the load in this image, and pull it if need be")
    .option("--config <FILE>", "take the engines and the strict profile from this YAML file")
    .addOption(new Option("--recorded", "show the recording, and use no engine").conflicts(["engine", "image"]))
    .addHelpText("after", HELP)
    .action(demo);
}

async function demo(name: DemoName, flags: DemoFlags): Promise<void> {
  const { storyLines } = await import("../demo/story-lines");
  if (flags.recorded) return printLines(storyLines());

  const [{ withScratchApp }, { playDemo }] = await Promise.all([
    import("../doctor/scratch-app"),
    import("../demo/play-demo"),
  ]);
  const engines = flags.engine && /[=/:]/.test(flags.engine) ? [flags.engine] : [];
  await withScratchApp({ engines, config: flags.config }, async (app) => {
    await app.fleet.settled();
    if (flags.engine === undefined && !app.fleet.views().some(({ reachable }) => reachable)) {
      const notice = "No engine answers, so this is a recording. `limitproof doctor` says why none does.";
      return printLines([paint("yellow", notice), "", ...storyLines()]);
    }
    const engine = app.fleet.get(flags.engine?.replace(/=.*/s, ""), "invalid-request").name;
    const held = await playDemo(app, { demo: name, engine, image: flags.image });
    process.exitCode = held ? 0 : 1;
  });
}
