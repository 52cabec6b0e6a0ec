import { Command } from "commander";
import { collect } from "../options";
import { printJson } from "../terminal/print-json";

interface DoctorFlags {
  engine?: string[];
  image?: string;
  config?: string;
  prove?: boolean;
  json?: boolean;
}

const EXIT_CODES = `
Exit codes:
  0  every engine can enforce the strict profile
  1  some engine cannot, or with --prove a load got past its limit
  2  no engine answers`;

export function doctorCommand(): Command {
  return new Command("doctor")
    .description("say whether each engine can enforce limits, and if not, what to type; needs no server")
    .option("--engine <NAME[=URL]>", "examine only this engine, by its URL or its name; may be repeated", collect)
    .option("--image <IMAGE>", "start the test sandbox from this image, and pull it if need be")
    .option("--config <FILE>", "take the engines and the strict profile from this YAML file")
    .option("--prove", "also run a small load without and with each limit; up to 30 s an engine")
    .option("--json", "print the report as JSON")
    .addHelpText("after", EXIT_CODES)
    .action(doctor);
}

async function doctor(flags: DoctorFlags): Promise<void> {
  const [{ withScratchApp }, { examine }, { proveEngines }, { renderReport }] = await Promise.all([
    import("../doctor/scratch-app"),
    import("../doctor/examine"),
    import("../doctor/prove-engines"),
    import("../doctor/render-report"),
  ]);
  const urls = flags.engine?.filter((flag) => /[=/:]/.test(flag)) ?? [];
  const names = flags.engine?.map((flag) => flag.replace(/=.*/s, ""));
  const report = await withScratchApp({ engines: urls, config: flags.config }, async (app) => {
    const examined = await examine(app, { names, image: flags.image });
    return flags.prove ? proveEngines(app, examined, flags.image) : examined;
  });
  if (flags.json) printJson(report);
  else process.stdout.write(renderReport(report));
  process.exitCode = report.exitCode;
}
