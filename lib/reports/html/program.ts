import { commandLine, formatBytes, type ExportedExecution, type FileInfo, type MimeBundle } from "../../contract";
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

/** A step's value as text, and as a picture if it has a PNG. HTML and SVG could run in the reader's browser. */
function result({ "text/plain": text, "image/png": png }: MimeBundle): Content {
  const isPicture = typeof png === "string" && /^[\w+/=\s]+$/.test(png);
  return [
    isPicture && markup`<img class="figure" alt="A figure that the step made" src="data:image/png;base64,${png}">`,
    typeof text === "string" && block(text),
  ];
}

/** What went in and what came out. */
export function programSections(execution: ExportedExecution, level: number): Content {
  const { request, stdout, stderr, results, truncated, artifacts, artifactsOmitted, startedAt } = execution;
  const section = (title: string, content: Content): Content => (content ? [heading(level, title), content] : null);
  const note = (text: string): Content => markup`<p class="muted">${text}</p>`;
  const output = (text: string): Content => text && block(text.replace(COLOUR_CODES, ""));
  const command = request.command && commandLine(request.command);
  const cap = formatBytes(request.maxOutputBytes ?? 0);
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
    section("Results", results.length > 0 && results.map(result)),
    truncated &&
      note(
        execution.kind === "observed"
          ? `Only the last ${cap} of its output is kept.`
          : `Output was cut at its limit of ${cap}.`,
      ),
    section("Files made", fileTable(artifacts)),
    [artifactsOmitted, execution.workspaceNotSaved].map((cause) => cause && note(cause.message)),
  ];
}
