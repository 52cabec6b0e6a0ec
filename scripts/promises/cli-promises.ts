import type { Command } from "commander";

/** A line for each command, alias, argument, flag and choice that a script can rely on. */
export function cliPromises(command: Command, parent = ""): string[] {
  const at = `${parent}${command.name()}`;
  const options = command.options.flatMap(({ long, short, required, optional, mandatory, argChoices = [] }) => {
    const value = required || optional ? " VALUE" : "";
    const spellings = [long, short].flatMap((flag) => (flag ? `${at} ${flag}${value}` : []));
    return [
      ...spellings,
      ...argChoices.map((choice) => `${at} ${long} ${choice}`),
      ...(mandatory ? [`${at} requires ${long}`] : []),
    ];
  });
  const operands = command.registeredArguments.flatMap(({ required }, index) => [
    `${at} ARGUMENT-${index + 1}`,
    ...(required ? [`${at} requires ARGUMENT-${index + 1}`] : []),
  ]);
  return [
    at,
    ...command.aliases().map((alias) => `${parent}${alias}`),
    ...operands,
    ...options,
    ...command.commands.flatMap((inner) => cliPromises(inner, `${at} `)),
  ];
}

/** What a script written against `promised` would miss in `current`. Additions break nothing. */
export function brokenCliPromises(promised: string[], current: string[]): string[] {
  const demandOn = (line: string): string | undefined => /^(.*) requires /.exec(line)?.[1];
  const dropped = promised.filter((line) => !demandOn(line) && !current.includes(line));
  const demanded = current.filter((line) => promised.includes(demandOn(line) ?? "") && !promised.includes(line));
  return [...dropped.map((line) => `dropped: ${line}`), ...demanded.map((line) => `new: ${line}`)];
}
