import { messageOf } from "../contract";

/** A call that the engine refused (`statusCode` is set) or never answered (`statusCode` is null). */
export class EngineError extends Error {
  override readonly name = "EngineError";
  readonly statusCode: number | null;

  constructor(cause: unknown) {
    // docker-modem prefixes its own guess at the status, such as "no such container" for a missing image.
    super(
      messageOf(cause)
        .replace(/^\(HTTP code \d+\) [^-]*- /, "")
        .trim(),
      { cause },
    );
    const statusCode = (cause as { statusCode?: unknown } | null)?.statusCode;
    // Podman answers 500 when a container is removed during the call.
    const gone = statusCode === 500 && this.message.endsWith(": no such container");
    this.statusCode = gone ? 404 : typeof statusCode === "number" ? statusCode : null;
  }

  /** A refusal that came under a status of success. */
  static refusal(statusCode: number, message: string): EngineError {
    return new EngineError(Object.assign(new Error(message), { statusCode }));
  }
}

/** For `.catch`: turns the given refusals into null and lets every other failure through. */
export function nullOn(...statusCodes: number[]): (error: unknown) => null {
  return (error) => {
    if (error instanceof EngineError && statusCodes.includes(error.statusCode ?? 0)) return null;
    throw error;
  };
}
