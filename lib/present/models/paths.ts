/** A path as a model writes it, relative or from /tmp or from /, as a path in a workspace. The root is "". */
export function inWorkspace(path: string): string {
  const names: string[] = [];
  for (const name of path.split("/")) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return names.slice(path.startsWith("/") && names[0] === "tmp" ? 1 : 0).join("/");
}
