import { failed, passed, said, stopped, type Trial } from "../trial";

export const readOnlyRoot: Trial = {
  load: "Creates a file in /etc, as root",
  code: "echo proof >/etc/limitproof-proof && echo wrote=yes\n",
  // Anyone else is refused with or without the limit.
  shared: { user: null },
  limited: () => ({ readOnlyRoot: true }),

  observe(execution) {
    if (said(execution, "wrote").length > 0) return passed("Wrote the file");
    return /read-only file system/i.test(execution.stderr) ? stopped("Read-only file system") : failed(execution);
  },
};
