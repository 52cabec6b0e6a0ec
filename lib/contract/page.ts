import { z } from "zod";

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

export function pageOf<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

export function listOf<T>(item: z.ZodType<T>): z.ZodType<{ items: T[] }> {
  return z.object({ items: z.array(item) });
}

export function countParam(min: number, max: number): z.ZodNumber {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error }) as z.ZodNumber;
}

export const cursorParam = z
  .string()
  .regex(/^\d{1,15}(-\d{1,15})?$/, "is not a cursor; pass nextCursor from the page before, unchanged");
