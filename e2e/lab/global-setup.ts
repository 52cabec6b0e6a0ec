import { ownRun } from "./lab-run";

/** For Vitest and Playwright alike: all their workers share one run, which ends with them. */
export default function globalSetup() {
  return ownRun();
}
