import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { it } from "vitest";
import { checkStack, STACKS_CONFIG } from "../lab/check-stack";
import { lacks } from "../lab/engines";
import { runFolder } from "../lab/lab-run";
import { observing } from "../lab/observing";
import { STACKS } from "../lab/stacks";

const lab = observing(STACKS_CONFIG);

// Where root itself lacks a capability, as on many CI machines, no privileged container starts. The VM suite has those.
const unprivileged = STACKS.filter(({ flags }) => !flags.includes("--privileged"));

it.skipIf(lacks("lab")).for(unprivileged)("is right about a container like $name", (stack) =>
  checkStack(stack, {
    client: lab.server.client,
    docker: lab.engine.docker,
    socket: lab.engine.url.replace("unix://", ""),
    dataFolder: mkdtempSync(join(runFolder(), "stack-")),
  }),
);
