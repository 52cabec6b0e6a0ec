import { z } from "zod";

export const ERROR_STATUS = {
  "invalid-request": 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "method-not-allowed": 405,
  conflict: 409,
  "too-large": 413,
  "queue-full": 429,
  "rate-limited": 429,
  internal: 500,
  "engine-error": 502,
  "engine-unreachable": 503,
  "shutting-down": 503,
  "storage-full": 507,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

export const errorBodySchema = z
  .object({ error: z.object({ code: z.string(), message: z.string() }) })
  .meta({ id: "Error" });
export type ErrorBody = z.infer<typeof errorBodySchema>;

/** A failure whose message is meant for the user: it names the field or the thing, and what to do. */
export class LimitproofError extends Error {
  override readonly name = "LimitproofError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }

  get status(): (typeof ERROR_STATUS)[ErrorCode] {
    return ERROR_STATUS[this.code];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
