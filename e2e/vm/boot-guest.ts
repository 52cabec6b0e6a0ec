import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installPrograms } from "../../scripts/setup/install-programs";
import { guestImage, modulesDisk, overlay } from "./guest-image";
import { Vm } from "./vm";

export const APP_FOLDER = "/opt/limitproof";

/** Boots a fresh guest, which has this checkout's dependencies and forgets every change. */
export async function bootGuest(kernelArgs?: string): Promise<Vm> {
  // A guest that up.ts keeps running, to save the boot while working on one test.
  if (process.env.LIMITPROOF_VM) return new Vm(process.env.LIMITPROOF_VM);
  await installPrograms(["qemu-system-x86_64", "qemu-img", "mmdebstrap", "mke2fs", "ssh", "docker"]);
  const [{ folder, disk: base }, readOnlyDisk] = [await guestImage(), await modulesDisk()];
  const scratch = mkdtempSync(join(tmpdir(), "limitproof-disk-"));
  const disk = await overlay(base, scratch);
  // QEMU holds the file open, so its space comes back when QEMU ends.
  const vm = await Vm.boot({ folder, disk, readOnlyDisk, kernelArgs }).finally(() => rm(scratch, { recursive: true }));
  await vm.run(`sudo install -d -o ops ${APP_FOLDER} && sudo mount --mkdir -o ro /dev/vdb ${APP_FOLDER}/node_modules`);
  return vm;
}
