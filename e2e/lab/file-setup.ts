import { afterAll } from "vitest";
import { removeStartedContainers } from "./lab-engine";

// One file's loads and containers must not show in the next file's engine.
afterAll(removeStartedContainers);
