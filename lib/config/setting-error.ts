export type SettingPath = readonly PropertyKey[];

/** A setting that is well formed but cannot be used. The loader adds the file and the line. */
export class SettingError extends Error {
  constructor(
    readonly path: SettingPath,
    problem: string,
  ) {
    super(`${path.map(String).join(".")}: ${problem}`);
  }
}

export function refuseRepeatedNames(section: string, entries: readonly { name: string }[]): void {
  entries.forEach(({ name }, index) => {
    if (entries.findIndex((other) => other.name === name) < index) {
      throw new SettingError([section, index, "name"], `"${name}" is used twice; rename one`);
    }
  });
}
