/** Every failure of a call, except an abort, which rejects with the signal's own reason. */
export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    /** The server's error code, `unreachable` when it did not answer, or `bad-response` when something else did. */
    readonly code: string,
    message: string,
    /** The HTTP status, or null when there was none. */
    readonly status: number | null = null,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
