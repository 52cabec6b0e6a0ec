import { plural } from "../../contract";
import type { Limit } from "../limit";
import { atMost, ceiling, ulimit } from "../readings";

const ROW = "Max open files";

export const openFiles: Limit<"openFiles"> = {
  addedIn: 2,
  perProcess: "needs-record",
  reads: { proc: ["limits"], ulimits: [ROW] },
  // A process may raise its soft limit up to the hard one, so only the hard one binds.
  effective: (evidence) => ceiling(ulimit(evidence, ROW).hard),
  holds: atMost,
  means: (count) => `The kernel lets its main process, and each that it starts, have ${plural(count, "file")} open.`,
  permits: () => "It may open as many files as the engine allows by default.",
};
