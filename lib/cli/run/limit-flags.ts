import { InvalidArgumentError, Option } from "commander";
import { LIMITS, limitsWith, mapLimitsWith, type LimitName, type LimitsInput } from "../../contract";

export const UNLIMITED = "unlimited";

function amount(text: string): number | typeof UNLIMITED {
  if (text === UNLIMITED) return text;
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError(`Use a number, with a point for a fraction, or "${UNLIMITED}".`);
}

export function limitOption(name: LimitName): Option {
  const { flag: [flags, help] = [""], unit } = LIMITS[name];
  const option = new Option(flags, help);
  return unit === "cores" || unit === "count" ? option.argParser(amount) : option;
}

/** The flag for each field of a request, by which an error can name what was typed. */
export const LIMIT_FLAGS = Object.fromEntries(
  limitsWith("flag").map((name) => [`limits.${name}`, limitOption(name).long ?? ""]),
);

/** The server checks the values. */
export function limitsFromFlags(flags: object): LimitsInput {
  return mapLimitsWith("flag", (name) => {
    const given = (flags as Record<string, unknown>)[limitOption(name).attributeName()];
    return given === UNLIMITED ? null : given;
  }) as LimitsInput;
}
