import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { connect } from "../../lib/docker/connect";
import { addPython } from "../../lib/images/host-python";
import { addTools } from "../../lib/images/host-tools";
import { RootFs } from "../../lib/images/root-fs";
import { addSharedLibraries } from "../../lib/images/shared-libraries";
import { STARTER_IMAGE } from "../../lib/images/starter-image";
import { addSystemFiles } from "../../lib/images/system-files";
import { tarOf } from "../../lib/images/tar-of";
import { packagePath } from "../../lib/util/package-path";
import { sha256 } from "../../lib/util/sha256";
import { output } from "../../scripts/setup/commands";
import { SOCKETS, Vm, type GuestEngine, type Machine } from "./vm";

/** Outside the checkout, so that the disks outlast `npm ci`. */
const CACHE = "/var/tmp/limitproof-vm";
const PROVISION = packagePath("e2e/vm/provision.sh");
const PACKAGES = `systemd-sysv udev dbus dbus-user-session libpam-systemd linux-image-cloud-amd64 openssh-server sudo
  procps iproute2 iptables curl nodejs docker.io docker-cli rootlesskit slirp4netns uidmap
  podman passt nftables crun runsc`;

/** The folder of a guest's kernel, key and disk, and a disk over that one in which each engine has an image. */
export async function guestImage(): Promise<Machine> {
  const folder = await debianImage();
  const stocked = await cached("stocked", folder, async (draft) => {
    const disk = await overlay(join(folder, "disk.qcow2"), draft);
    await addStarterImages(await Vm.boot({ folder, disk }));
  });
  return { folder, disk: join(stocked, "disk.qcow2") };
}

/** Makes a disk in `folder` that reads from `base` and takes every write. */
export async function overlay(base: string, folder: string): Promise<string> {
  const disk = join(folder, "disk.qcow2");
  await output("qemu-img", ["create", "-q", "-f", "qcow2", "-F", "qcow2", "-b", base, disk]);
  return disk;
}

function debianImage(): Promise<string> {
  return cached("guest", PACKAGES + readFileSync(PROVISION, "utf8"), async (folder) => {
    console.log("Building the guest from Debian's packages.");
    const [root, raw, disk] = ["root", "disk.raw", "disk.qcow2"].map((name) => join(folder, name)) as [
      string,
      string,
      string,
    ];
    await output("mmdebstrap", ["--variant=apt", `--include=${PACKAGES.replace(/\s+/g, ",")}`, "trixie", root]);
    await output("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, "key")]);
    await output("sh", [PROVISION, root, join(folder, "key.pub")]);
    for (const name of readdirSync(join(root, "boot"))) {
      const kind = /^(vmlinuz|initrd)/.exec(name)?.[1];
      if (kind) copyFileSync(join(root, "boot", name), join(folder, kind));
    }
    await output("mke2fs", ["-q", "-t", "ext4", "-d", root, raw, "6G"]);
    await output("qemu-img", ["convert", "-O", "qcow2", raw, disk]);
    await Promise.all([root, raw].map((path) => rm(path, { recursive: true })));
  });
}

/** The starter image without Node, which is most of its size and which the emulator takes minutes to import. */
async function addStarterImages(vm: Vm): Promise<void> {
  try {
    const root = new RootFs();
    addSystemFiles(root);
    addTools(root);
    await addPython(root);
    await addSharedLibraries(root);
    await vm.run("systemctl --user start podman.socket");
    for (const name of Object.keys(SOCKETS) as GuestEngine[]) {
      const url = await vm.forwardEngine(name);
      const { api: engine } = await connect({ name, url, origin: "flag", isDefault: true }, 120_000);
      console.log(`Importing an image into the guest's ${name} engine.`);
      await engine
        .importImage(STARTER_IMAGE, tarOf(root.entries), ["ENV PATH=/usr/local/bin:/usr/bin:/bin"])
        .finally(() => engine.close());
    }
    await vm.run(`docker context create rootless --docker host=unix://${SOCKETS.rootless}`);
    await vm.run("systemctl --user stop docker podman.socket podman && sudo systemctl stop docker && sync");
  } finally {
    await vm.down();
  }
}

/** A file system with this checkout's production dependencies. */
export async function modulesDisk(): Promise<string> {
  const lock = readFileSync(packagePath("package-lock.json"), "utf8");
  const { packages } = JSON.parse(lock) as { packages: Record<string, { dev?: boolean }> };
  const paths = Object.keys(packages).filter(
    (path) => path.lastIndexOf("node_modules/") === 0 && !packages[path]?.dev && existsSync(packagePath(path)),
  );
  const folder = await cached("modules", JSON.stringify(paths.map((path) => packages[path])), async (folder) => {
    await output("cp", ["-a", "--parents", ...paths, folder], { cwd: packagePath() });
    await output("mke2fs", ["-q", "-t", "ext4", "-d", join(folder, "node_modules"), join(folder, "disk.raw"), "2G"]);
    await rm(join(folder, "node_modules"), { recursive: true });
  });
  return join(folder, "disk.raw");
}

async function cached(name: string, recipe: string, build: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(CACHE, `${name}-${sha256(recipe).slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  const draft = `${folder}.draft`;
  await rm(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  await build(draft);
  await rename(draft, folder);
  return folder;
}
