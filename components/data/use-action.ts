import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { ApiError } from "@/lib/client";

export interface Action<Input = void, Result = unknown> {
  /** Does nothing while an earlier call is under way. */
  run: (input: Input) => void;
  pending: boolean;
  done: boolean;
  error: Error | null;
  /** Of the latest call. */
  input: Input | undefined;
  result: Result | undefined;
  reset: () => void;
}

/** The request may have been carried out: the connection broke, or a proxy answered in the server's place. */
export function wentUnanswered(error: unknown): boolean {
  return error instanceof ApiError && (error.code === "unreachable" || error.code === "bad-response");
}

/**
 * The one way to change something on the server. `perform` gets an idempotency key, which stays the same when a call
 * that went unanswered is made again with the same input.
 */
export function useAction<Input = void, Result = unknown>(
  perform: (input: Input, idempotencyKey: string) => Promise<Result>,
  onDone?: (result: Result, input: Input) => unknown,
): Action<Input, Result> {
  // State would tell a second click of the first only after a render.
  const underWay = useRef(false);
  const unanswered = useRef<{ sent: string; key: string }>(null);
  const mutation = useMutation({
    mutationFn: async (input: Input) => {
      const sent = JSON.stringify([input]);
      // Not randomUUID, which a browser lacks on a page that is served without TLS.
      const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
      const key = unanswered.current?.sent === sent ? unanswered.current.key : fresh;
      unanswered.current = null;
      return perform(input, key).catch((error: unknown) => {
        if (wentUnanswered(error)) unanswered.current = { sent, key };
        throw error;
      });
    },
    onSuccess: (result, input) => onDone?.(result, input),
    onSettled: () => void (underWay.current = false),
  });
  return {
    run: (input) => {
      if (underWay.current) return;
      underWay.current = true;
      mutation.mutate(input);
    },
    pending: mutation.isPending,
    done: mutation.isSuccess,
    error: mutation.error,
    input: mutation.variables,
    result: mutation.data,
    reset: mutation.reset,
  };
}
