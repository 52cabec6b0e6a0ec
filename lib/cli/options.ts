import { Option } from "commander";
import { defaultDataDir } from "../util/data-dir";

/** For an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function dataOption(): Option {
  return new Option("--data <DIR>", "the data folder").default(defaultDataDir());
}
