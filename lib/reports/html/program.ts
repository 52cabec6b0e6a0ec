import { commandLine, formatBytes, type ExportedExecution, type FileInfo } from "../../contract";
import { markup, type Content } from "./markup";
import { block, code, heading, table } from "./parts";

/** Past this, an element a line would make the file slow to open. */
const MAX_NUMBERED_LINES = 5000;
/** Colours are dropped. Any other escape code could hide or rewrite text in a terminal, and is spelled out. */
const COLOUR_CODES = new RegExp(`${"\x1b"}\\[[\\d;:]*m`, "g");

function listing(text: string): Content {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  if (lines.length > MAX_NUMBERED_LINES) return block(text);
  return block(
    lines.map((line) => markup`<span>${line}\n</span>`),
    "block numbered",
  );
}

function fileTable(files: FileInfo[]): Content {
  const rows = files.map(
    ({ path, sizeBytes, sha256 }) =>
      markup`<tr><td>${code(path)}</td><td class="tight">${formatBytes(sizeBytes)}</td><td>${code(sha256)}</td></tr>`,
  );
  return rows.length > 0 && table("", ["Path", "Size", "SHA-256"], rows);
}

/** What went in and what came out. */
export function programSections(execution: ExportedExecution, level: number): Content {
  const { request, stdout, stderr, truncated, artifacts, artifactsOmitted, startedAt } = execution;
  const section = (title: string, content: Content): Content => (content ? [heading(level, title), content] : null);
  const note = (text: string): Content => markup`<p class="muted">${text}</p>`;
  const output = (text: string): Content => text && block(text.replace(COLOUR_CODES, ""));
  const command = request.command && commandLine(request.command);
  const silent = startedAt !== null && stdout === "" && stderr === "";

  return [
    section(`Code (${request.language})`, request.code !== null && listing(request.code)),
    section("Command", command && block(command)),
    section(request.stdinEncoding === "base64" ? "Input, in base64" : "Input", request.stdin && block(request.stdin)),
    section("Files sent", fileTable(request.files)),
    section(
      "Output",
      silent && note(request.maxOutputBytes === null ? "Its output was not kept." : "It printed nothing."),
    ),
    section("Output (stdout)", output(stdout)),
    section("Output (stderr)", output(stderr)),
    truncated && note(`Output was cut at its limit of ${formatBytes(request.maxOutputBytes ?? 0)}.`),
    section("Files made", fileTable(artifacts)),
    [artifactsOmitted, execution.workspaceNotSaved].map((cause) => cause && note(cause.message)),
  ];
}
