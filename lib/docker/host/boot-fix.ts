import { fix, type Fix } from "../../contract";
import type { HostReading } from "./reading";

const PI_LINES = ["/boot/firmware/cmdline.txt", "/boot/cmdline.txt"];
const GRUB_DEFAULTS = "/etc/default/grub";
/** Fedora and its relatives keep each kernel's boot line in a file of its own, which grubby edits. */
const GRUBBY_HOST = "/etc/redhat-release";
export const BOOT_FILES = [...PI_LINES, GRUB_DEFAULTS, GRUBBY_HOST];

const REBOOT = "The reboot stops everything on this host.";

export interface BootChange {
  /** A word of the current boot line. */
  remove?: string;
  add?: string;
  /** A Raspberry Pi's firmware adds words that are in no file, so it needs a later word that overrides them. */
  addOnPi?: string;
}

/** Changes the kernel's boot line by the means that this host has. With no known boot loader, it can only show the line. */
export function bootFix({ files, facts, readFrom }: HostReading, change: BootChange): Fix {
  const { add, addOnPi = add } = change;
  // The word goes into a sed program.
  const remove = change.remove?.match(/^[\w=,.]+$/)?.[0];
  const mend = (summary: string, commands: (string | undefined)[]): Fix =>
    fix(`${summary}, then reboot.`, [...commands.filter((command) => command !== undefined), "sudo reboot"], REBOOT);

  const piKernel = readFrom !== "host" && /rpi|raspi|-v[78]l?\+$/.test(facts.kernelVersion);
  const piLine = PI_LINES.find((path) => files[path]?.includes("root=")) ?? (piKernel ? PI_LINES[0] : undefined);
  if (piLine && addOnPi) {
    const drop = remove ? ` -e 's/ *${remove}//'` : "";
    return mend(`Add ${addOnPi} to ${piLine}`, [`sudo sed -i${drop} -e '1 s/$/ ${addOnPi}/' ${piLine}`]);
  }

  const steps = [remove && `remove ${remove}`, add && `add ${add}`].filter(Boolean).join(" and ");
  const summary = `On the kernel's boot line, ${steps || "turn it on"}`;
  if (steps && GRUBBY_HOST in files) {
    const options = [remove && `--remove-args=${remove}`, add && `--args=${add}`].filter(Boolean).join(" ");
    return mend(summary, [`sudo grubby --update-kernel=ALL ${options}`]);
  }
  const grub = files[GRUB_DEFAULTS];
  if (steps && grub !== undefined && (!remove || grub.includes(remove))) {
    return mend(summary, [
      remove && `sudo sed -i 's/ *${remove}//' ${GRUB_DEFAULTS}`,
      add && `echo 'GRUB_CMDLINE_LINUX="$GRUB_CMDLINE_LINUX ${add}"' | sudo tee -a ${GRUB_DEFAULTS}`,
      "sudo update-grub",
    ]);
  }
  return fix(`${summary}, in the boot loader's settings, then reboot. This shows the line as it is.`, [
    "cat /proc/cmdline",
  ]);
}
