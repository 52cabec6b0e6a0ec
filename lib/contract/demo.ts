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

/** What the two large numbers of a comparison count. */
export type Focus = "cpu" | "memory" | "pids" | "limits";

export const DEMOS: Record<DemoName, { title: string; description: string; focus: Focus }> = {
  loops: {
    title: "Eight loops",
    description: "Spins for 8 s with no CPU limit, then at half a core.",
    focus: "cpu",
  },
  memory: {
    title: "Memory hog",
    description: "Takes 256 MiB with no memory limit, then with 128 MiB.",
    focus: "memory",
  },
  forks: {
    title: "Fork loop",
    description: "Starts 200 processes with no limit, then with 64.",
    focus: "pids",
  },
  defaults: {
    title: "Default container",
    description: "Asks what it may do by default, then under strict.",
    focus: "limits",
  },
};

export const demoRequestSchema = z.strictObject({
  demo: demoNameSchema,
  leg: legSchema,
  engine: z.string().max(255).optional(),
});
export type DemoRequest = z.infer<typeof demoRequestSchema>;
