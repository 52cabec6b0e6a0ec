import { reveal } from "../reveal";

/** HTML that is known to be safe. Anything else that enters a template is text. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content == null) return "";
  return reveal(String(content)).replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

/** Not called `html`, which Prettier would reformat, and with it the white space of code and output. */
export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  const unindented = parts.map((part) => part.replace(/\n +/g, "\n"));
  return new Markup(String.raw({ raw: unindented }, ...contents.map(render)));
}
