import { z } from "zod";
import { scopeSchema } from "./caller";
import { nameSchema } from "./request";

export const tokenSchema = z
  .object({
    name: z.string(),
    scope: scopeSchema,
    createdAt: z.string(),
    createdBy: z.string(),
    lastUsedAt: z.string().nullable().describe("To the minute"),
    revokedAt: z.string().nullable(),
    revokedBy: z.string().nullable(),
  })
  .meta({ id: "Token" });
export type Token = z.infer<typeof tokenSchema>;

export const issuedTokenSchema = tokenSchema
  .extend({ secret: z.string().describe("What a caller sends. It is given this once, and only its hash is kept.") })
  .meta({ id: "IssuedToken" });
export type IssuedToken = z.infer<typeof issuedTokenSchema>;

export const tokenRequestSchema = z.strictObject({ name: nameSchema, scope: scopeSchema });
export type TokenRequest = z.infer<typeof tokenRequestSchema>;
