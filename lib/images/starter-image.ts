import type { Readable } from "node:stream";
import { formatList, LimitproofError, STARTER_IMAGE } from "../contract";
import { addNode } from "./host-node";
import { addPython } from "./host-python";
import { addTools } from "./host-tools";
import { RootFs } from "./root-fs";
import { addSharedLibraries } from "./shared-libraries";
import { addSystemFiles, CA_BUNDLE } from "./system-files";
import { tarOf } from "./tar-of";

export { STARTER_IMAGE };

const SETTINGS = [
  "ENV PATH=/usr/local/bin:/usr/bin:/bin",
  "ENV LANG=C.UTF-8",
  `ENV SSL_CERT_FILE=${CA_BUNDLE}`,
  'CMD ["sh"]',
];

export interface ImageImporter {
  /** Makes an image from a tar of a root file system. `changes` are Dockerfile lines, such as ENV. */
  importImage(name: string, tar: Readable, changes: string[]): Promise<void>;
}

export interface StarterImage {
  /** Such as "sh, Python 3.11.2 and Node 20.20.2". */
  contents: string;
  /** What the host could not supply, each with its fix. */
  warnings: string[];
}

/** Builds the image from this host's own programs, with no registry and no root. It replaces an earlier one. */
export async function buildStarterImage(engine: ImageImporter, platform = process.platform): Promise<StarterImage> {
  if (platform !== "linux") {
    throw new LimitproofError(
      "invalid-request",
      `The starter image is made of this host's programs, and those of ${platform} cannot run in a Linux container. ` +
        "Build it on a Linux host, or bring an image over with docker save and docker load.",
    );
  }
  const root = new RootFs();
  addSystemFiles(root);
  addTools(root);
  const python = await addPython(root);
  const node = addNode(root);
  await addSharedLibraries(root);
  const versions = `ENV PYTHON_VERSION="${python.name?.split(" ")[1] ?? ""}" NODE_VERSION=${process.versions.node}`;
  await engine.importImage(STARTER_IMAGE, tarOf(root.entries), [...SETTINGS, versions]);
  return { contents: formatList(["sh", ...(python.name ? [python.name] : []), node]), warnings: python.warnings };
}
