import { failed, passed, said, stopped, type Trial } from "../trial";

export const capabilities: Trial = {
  load: "Reads a file of mode 000, as root",
  // Only CAP_DAC_OVERRIDE lets root past a file's mode.
  code: `file=/dev/shm/closed
echo read=yes >$file && chmod 000 $file && echo closed=yes && cat $file
`,
  shared: { user: null },
  limited: () => ({ capabilities: [] }),

  observe(execution) {
    if (said(execution, "read").length > 0) return passed("Read the file");
    const denied = said(execution, "closed").length > 0 && execution.stderr.includes("Permission denied");
    return denied ? stopped("Permission denied") : failed(execution);
  },
};
