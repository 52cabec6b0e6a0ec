import envPaths from "env-paths";

export function defaultDataDir(): string {
  return process.env.LIMITPROOF_DATA || envPaths("limitproof", { suffix: "" }).data;
}
