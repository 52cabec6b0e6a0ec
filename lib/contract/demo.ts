import { z } from "zod";

const demoNameSchema = z.enum(["loops", "memory", "forks", "defaults"]);
export type DemoName = z.infer<typeof demoNameSchema>;
export const DEMO_NAMES = demoNameSchema.options;

const legSchema = z.enum(["control", "limited"]);
/** The two executions of a proof or a demo: without the limit, and with it. */
export type Leg = z.infer<typeof legSchema>;

/** The labels on the executions that limitproof runs for itself. */
export const LOAD_LABELS = {
  demo: "limitproof.demo",
  proof: "limitproof.proof",
  proofRun: "limitproof.proof-run",
  role: "limitproof.role",
} as const;

export const DEMOS: Record<DemoName, { title: string; description: string }> = {
  loops: { title: "Eight loops", description: "Eight busy loops for 8 s, with no CPU limit and then at half a core." },
  memory: { title: "Memory hog", description: "Takes 256 MiB, with no memory limit and then with 128 MiB." },
  forks: { title: "Fork loop", description: "Starts 200 processes, with no process limit and then with 64." },
  defaults: {
    title: "Default container",
    description: "Asks what a container may do, with Docker's defaults and then under strict.",
  },
};

export const demoRequestSchema = z.strictObject({
  demo: demoNameSchema,
  leg: legSchema,
  engine: z.string().max(255).optional(),
});
export type DemoRequest = z.infer<typeof demoRequestSchema>;
