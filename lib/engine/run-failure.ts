import type { Cause, Fix } from "../contract";

/** The platform could not run the code. It becomes the outcome `error`, with this cause and fix. */
export class RunFailure extends Error {
  override readonly name = "RunFailure";
  override readonly cause: Cause;

  constructor(
    code: string,
    message: string,
    readonly fix: Fix | null = null,
  ) {
    super(message);
    this.cause = { code, message };
  }
}
