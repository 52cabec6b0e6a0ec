import { z } from "zod";

const refusalSchema = z.enum([
  "not-listed",
  "invalid-host",
  "private-address",
  "own-port",
  "other-tls-name",
  "connection-cap",
  "request-cap",
  "transfer-cap",
  "host-cap",
]);
export type EgressRefusal = z.infer<typeof refusalSchema>;

/** Stands for a host whose name is none, so that such text is never stored or shown. */
export const INVALID_HOST = "(invalid host)";

/** The data of the event that marks an execution's first contact with a host. */
export const egressContactShape = {
  host: z.string(),
  port: z.number(),
  allowed: z.boolean(),
  reason: refusalSchema.nullable().describe("Why it was refused"),
};

export const egressEntrySchema = z
  .object({
    ...egressContactShape,
    requests: z.number().describe("Plain HTTP requests and tunnels. A tunnel, as HTTPS uses, counts once."),
    bytesOut: z.number(),
    bytesIn: z.number(),
    failure: z.string().nullable().describe("Why an allowed host last could not be reached, such as ENOTFOUND"),
  })
  .meta({ id: "EgressEntry" });
export type EgressEntry = z.infer<typeof egressEntrySchema>;
export type EgressContact = Pick<EgressEntry, keyof typeof egressContactShape>;
