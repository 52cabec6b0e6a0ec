import { LimitproofError } from "../contract/error";

/** libSQL's native part is a package for each platform, and there is none for Windows on Arm. */
function explain(error: unknown): unknown {
  if (error instanceof LimitproofError) return `limitproof: ${error.message}`;
  if (!(error instanceof Error && /^Cannot find module '@libsql\//.test(error.message))) return error;
  return (
    `limitproof: its SQLite library is not installed for ${process.platform} on ${process.arch}. On Windows on Arm, ` +
    "use WSL or the x64 build of Node. Anywhere else, install limitproof again, with its optional dependencies."
  );
}

try {
  const { createProgram } = await import("./program");
  await createProgram().parseAsync();
} catch (error) {
  console.error(explain(error));
  process.exitCode = 1;
}
