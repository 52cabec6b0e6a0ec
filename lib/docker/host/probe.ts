import { randomBytes } from "node:crypto";
import type { Duplex } from "node:stream";
import { shellQuote, type EngineFacts } from "../../contract";
import type { CreateRequest, DockerApi } from "../api";
import { frameReader } from "../frames";
import { shellScript } from "../../util/shell-script";
import { within } from "../../util/timeout";
import { findBaseImage } from "../../images/base-image";
import { CGROUP_ROOT, type FileSource } from "./reading";

export interface ProbeTarget {
  api: DockerApi;
  facts: EngineFacts;
  /** The labels that mark the probe as this server's own. */
  labels: Record<string, string>;
}

const READ_TIMEOUT_MS = 30_000;
const MAX_REPLY_CHARS = 1 << 20;

/** Lends `use` the files of a short-lived container on the engine's host. Null when there is no image to use. */
export async function withProbe<T>(
  target: ProbeTarget,
  noNewPrivileges: boolean,
  use: (source: FileSource) => Promise<T>,
): Promise<T | null> {
  const { api } = target;
  const image = await findBaseImage(api);
  if (!image) return null;
  const { id } = await api.create(
    `limitproof-probe-${randomBytes(6).toString("hex")}`,
    probeSpec(target, noNewPrivileges, image),
  );
  let stream: Duplex | undefined;
  try {
    stream = await api.attach(id);
    const source = shellSource(stream);
    await api.start(id);
    stream.write(`${shellScript("probe")}\n`);
    return (await within(READ_TIMEOUT_MS, use(source))) ?? null;
  } finally {
    stream?.destroy();
    // The probe also removes itself once its stdin closes.
    await api.remove(id).catch(() => {});
  }
}

function probeSpec({ facts, labels }: ProbeTarget, noNewPrivileges: boolean, image: string): CreateRequest {
  return {
    Image: image,
    Entrypoint: ["sh", "-s"],
    Cmd: [],
    User: "65534:65534",
    WorkingDir: "/",
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    Healthcheck: { Test: ["NONE"] },
    Labels: { ...labels, "limitproof.role": "probe" },
    // It has no resource limits, since the engine under diagnosis may refuse any of them.
    HostConfig: {
      AutoRemove: true,
      NetworkMode: "none",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: noNewPrivileges ? ["no-new-privileges"] : [],
      LogConfig: { Type: "none", Config: {} },
      // Shows the whole cgroup tree, read-only, instead of the probe's own leaf.
      CgroupnsMode: "host",
      // Podman ignores that, and its leaf would pass for the root of a host that lacks controllers.
      Binds: facts.product === "podman" && facts.cgroupVersion === 2 ? [`${CGROUP_ROOT}:${CGROUP_ROOT}:ro`] : undefined,
      // gVisor and Kata would show a kernel of their own.
      Runtime: /^(runc|crun)$/.test(facts.defaultRuntime) ? undefined : facts.runtimes.find((name) => name === "runc"),
    } as CreateRequest["HostConfig"],
  };
}

/** Replies come in the order of the questions, each ended by a NUL, and start with "+" if the path exists. */
function shellSource(stream: Duplex): FileSource {
  const waiting: { resolve: (text: string | null) => void; reject: (error: Error) => void }[] = [];
  const ended = new Error("the probe ended early");
  let rest = "";
  const onFrame = frameReader((kind, bytes) => {
    if (kind !== "stdout") return;
    const replies = (rest + bytes.toString()).split("\0");
    rest = replies.pop() ?? "";
    if (rest.length > MAX_REPLY_CHARS) stream.destroy();
    for (const reply of replies) waiting.shift()?.resolve(reply.startsWith("+") ? reply.slice(1) : null);
  });
  stream.on("data", onFrame).once("close", () => waiting.splice(0).forEach(({ reject }) => reject(ended)));
  return (path) =>
    new Promise((resolve, reject) => {
      if (stream.destroyed) return reject(ended);
      waiting.push({ resolve, reject });
      stream.write(`reply ${shellQuote(path)}\n`);
    });
}
