import type { RootFs } from "./root-fs";

/** Adds the Node that runs this code, and returns its name and version. */
export function addNode(root: RootFs): string {
  root.copyProgram(process.execPath, ["node"]);
  // A distribution's Node keeps some built-in modules, such as fetch and the ESM lexer, in files of their own.
  for (const [path] of JSON.stringify(process.config).matchAll(/(?<=NODE_SHARED_BUILTIN_\w+=)\/[^"]+/g)) {
    root.copy(path);
  }
  return `Node ${process.versions.node}`;
}
