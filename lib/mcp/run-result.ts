import type { CallToolResult, ImageContent } from "@modelcontextprotocol/server";
import { formatBytes, plural, workspaceNote, type Execution } from "../contract";
import { limitsInShort } from "../present/limits-in-short";
import { adviceFor } from "./advice";
import type { Backend } from "./backend";
import { IMAGE_CAPS, imageContent, MAX_IMAGE_BYTES } from "./image-content";

const SHOWN = { outputChars: 6000, files: 20, images: 4 };

/** Keeps both ends: a header is at the start, and a result or an error at the end. */
export function trimOutput(text: string): string {
  const [half, cut] = [SHOWN.outputChars / 2, text.length - SHOWN.outputChars];
  if (cut <= 0) return text;
  const note = `[${plural(cut, "character")} left out; print less, or write to a file]`;
  return `${text.slice(0, half)}\n${note}\n${text.slice(-half)}`.toWellFormed();
}

function filesLine({ id, artifacts }: Execution): string {
  const named = artifacts
    .slice(0, SHOWN.files)
    .map(({ path, sizeBytes }) => `${JSON.stringify(path)} (${formatBytes(sizeBytes)})`);
  const rest = artifacts.length - named.length;
  return `Files of execution ${id}: ${named.join(", ")}${rest > 0 ? `, and ${rest} more` : ""}`;
}

async function imagesOf(
  { id, artifacts }: Execution,
  backend: Backend,
): Promise<{ shown: ImageContent[]; left: number }> {
  const named = artifacts.filter(({ path }) => /\.(png|jpe?g|gif|webp)$/i.test(path));
  const shown: ImageContent[] = [];
  let room = MAX_IMAGE_BYTES;
  for (const { path, sizeBytes } of named) {
    if (shown.length === SHOWN.images || sizeBytes > room) continue;
    const image = imageContent(await backend.artifact(id, path));
    if (!image) continue;
    shown.push(image);
    room -= sizeBytes;
  }
  return { shown, left: named.length - shown.length };
}

/** What limitproof says comes first, in a block of its own, which nothing that the code prints can join. */
export async function runResult(execution: Execution, backend: Backend): Promise<CallToolResult> {
  const { id, outcome, summary, artifacts, artifactsOmitted, workspaceNotSaved } = execution;
  const images = await imagesOf(execution, backend);
  const account = [
    summary.replace(/\.?$/, "."),
    ...adviceFor(execution, backend.allowance),
    ...limitsInShort(execution),
    artifacts.length > 0 && filesLine(execution),
    images.left > 0 &&
      `${plural(images.left, "image")} not shown. Ask for each with read_artifact, which takes up to ${IMAGE_CAPS}.`,
    artifactsOmitted?.message,
    workspaceNote(execution.workspaceStatus),
    workspaceNotSaved?.message,
    `Replay: ${backend.siteUrl}/executions/${id}`,
  ];
  const output = (["stdout", "stderr"] as const)
    .filter((stream) => execution[stream] !== "")
    .map((stream) => `${stream}:\n${trimOutput(execution[stream])}`);
  const texts = [account.filter(Boolean).join("\n"), ...output];
  return {
    content: [...texts.map((text) => ({ type: "text" as const, text })), ...images.shown],
    // A non-zero exit is the program's answer, and no failure of the tool.
    isError: outcome !== "exited",
  };
}
