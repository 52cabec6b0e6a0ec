import { Option, type Command } from "commander";
import { defaultDataDir } from "../util/data-dir";

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function dataOption(): Option {
  return new Option("--data <DIR>", "the data folder").default(defaultDataDir());
}

/** Commander keeps the last value of a flag that takes one, and drops the others without a word. */
export function refuseRepeats(command: Command): void {
  for (const option of command.options.filter(({ required }) => required)) {
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      if (Array.isArray(command.getOptionValue(option.attributeName())) || (first ??= value) === value) return;
      command.error(`error: ${option.long} is given twice, with different values; keep one`);
    });
  }
  command.commands.forEach(refuseRepeats);
}
