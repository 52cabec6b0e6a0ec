import type { CallToolResult, ImageContent } from "@modelcontextprotocol/server";
import { formatBytes, plural, type Execution } from "../contract";
import { accountOf, trimOutput, valuesOf } from "../present/models/account";
import type { Backend } from "./backend";
import { IMAGE_CAPS, imageContent, MAX_IMAGE_BYTES } from "./image-content";

const SHOWN = { files: 20, images: 4 };

export const OUTPUTS = ["stdout", "stderr", "value"] as const;

export function outputOf(execution: Execution, name: (typeof OUTPUTS)[number]): string {
  return name === "value" ? valuesOf(execution) : execution[name];
}

function filesLine({ id, artifacts }: Execution): string {
  const named = artifacts
    .slice(0, SHOWN.files)
    .map(({ path, sizeBytes }) => `${JSON.stringify(path)} (${formatBytes(sizeBytes)})`);
  const rest = artifacts.length - named.length;
  return `Files of execution ${id}: ${named.join(", ")}${rest > 0 ? `, and ${rest} more` : ""}`;
}

/** A step's figures and then its image files, for as long as they fit one result, and a line on any that do not. */
async function imagesOf(
  { id, artifacts, results }: Execution,
  backend: Backend,
): Promise<{ shown: ImageContent[]; notes: string[] }> {
  const shown: ImageContent[] = [];
  let room = MAX_IMAGE_BYTES;
  const show = async (sizeBytes: number, read: () => Promise<Uint8Array> | Uint8Array): Promise<boolean> => {
    const image = shown.length < SHOWN.images && sizeBytes <= room && imageContent(await read());
    if (image) [shown[shown.length], room] = [image, room - sizeBytes];
    return Boolean(image);
  };
  const left = { figures: 0, files: 0 };
  for (const figure of results.map((bundle) => bundle["image/png"] ?? bundle["image/jpeg"])) {
    const bytes = typeof figure === "string" && Buffer.from(figure, "base64");
    if (bytes && !(await show(bytes.length, () => bytes))) left.figures++;
  }
  for (const { path, sizeBytes } of artifacts.filter(({ path }) => /\.(png|jpe?g|gif|webp)$/i.test(path))) {
    if (!(await show(sizeBytes, () => backend.artifact(id, path)))) left.files++;
  }
  const notes = [
    left.figures > 0 && `${plural(left.figures, "figure")} not shown. Draw fewer or smaller ones in one step.`,
    left.files > 0 &&
      `${plural(left.files, "image")} not shown. Ask for each with read_artifact, which takes up to ${IMAGE_CAPS}.`,
  ];
  return { shown, notes: notes.filter((note) => note !== false) };
}

/** What limitproof says comes first, in a block of its own, which nothing that the code prints can join. */
export async function runResult(execution: Execution, backend: Backend): Promise<CallToolResult> {
  const { id, outcome, artifacts } = execution;
  const images = await imagesOf(execution, backend);
  const account = [
    ...accountOf(execution, backend.offer),
    ...(artifacts.length > 0 ? [filesLine(execution)] : []),
    ...images.notes,
    `Replay: ${backend.siteUrl}/executions/${id}`,
  ];
  const output = OUTPUTS.flatMap((name) => {
    const rest = (offset: number): string =>
      `read_output has them, at executionId ${id}, output ${name}, offset ${offset}`;
    const text = trimOutput(outputOf(execution, name), rest);
    return text === "" ? [] : `${name}:\n${text}`;
  });
  return {
    content: [...[account.join("\n"), ...output].map((text) => ({ type: "text" as const, text })), ...images.shown],
    // A non-zero exit is the program's answer, and no failure of the tool.
    isError: outcome !== "exited",
  };
}
