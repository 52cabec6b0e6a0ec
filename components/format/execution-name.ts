import type { ExecutionSummary, Language } from "@/lib/contract";

export const LANGUAGES: Record<Language, string> = { python: "Python", node: "Node", shell: "Shell" };

/** What ran, in a word or two: the container's name, the command, or the language. */
export function executionName({ kind, containerName, codeSha256, request, repl }: ExecutionSummary): string {
  if (kind === "observed") return containerName ?? request.image;
  if (codeSha256 === null && request.command) return request.command.join(" ");
  const name = request.language ? LANGUAGES[request.language] : request.image;
  return repl ? `${name} · ${repl.name}${repl.step > 0 ? `, step ${repl.step}` : ""}` : name;
}

export function executionHref(id: string): string {
  return `/executions/${encodeURIComponent(id)}`;
}
