import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";

const prisma = createRequire(import.meta.url).resolve("prisma/build/index.js");

// `generate` never runs the native schema engine, but downloads it unless this names some file.
const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" };
execFileSync(process.execPath, [prisma, "generate", "--schema", "prisma", "--no-hints"], { env, stdio: "inherit" });
