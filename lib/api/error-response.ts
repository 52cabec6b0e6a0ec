import { LimitproofError, type ErrorBody } from "../contract";
import { EngineError } from "../engine/engine-error";
import { storageError } from "../store/storage-error";
import type { Logger } from "../util/logger";

export function explainError(error: unknown, log: Logger): LimitproofError {
  const known = storageError(error);
  if (known instanceof LimitproofError) return known;
  if (known instanceof EngineError) {
    return new LimitproofError(
      known.statusCode === null ? "engine-unreachable" : "engine-error",
      `The engine failed: ${known.message}`,
    );
  }
  log.error({ err: error }, "a request failed");
  return new LimitproofError("internal", "Something went wrong in limitproof; its log has the details");
}

export function errorResponse(error: unknown, log: Logger): Response {
  const { code, message, status } = explainError(error, log);
  const body: ErrorBody = { error: { code, message } };
  const headers = new Headers();
  if (status === 401) headers.set("www-authenticate", "Bearer");
  if (status === 429) headers.set("retry-after", "1");
  return Response.json(body, { status, headers });
}
