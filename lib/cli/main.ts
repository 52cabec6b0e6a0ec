import { LimitproofError } from "../contract/error";
import { createProgram } from "./program";

try {
  await createProgram().parseAsync();
} catch (error) {
  console.error(error instanceof LimitproofError ? `limitproof: ${error.message}` : error);
  process.exitCode = 1;
}
