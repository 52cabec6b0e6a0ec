export const indent = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

export const paragraphs = (groups: string[][]): string[] =>
  groups.filter((group) => group.length > 0).flatMap((group, index) => (index === 0 ? group : ["", ...group]));

export const printLines = (lines: string[]): void => console.log(lines.join("\n"));
