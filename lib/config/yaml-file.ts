import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document, type YAMLError } from "yaml";
import { messageOf } from "../contract";
import type { SettingPath } from "./setting-error";

export interface Mistake {
  line: number;
  message: string;
}

const PLAIN_WORDS: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "is indented with a tab; use spaces",
  DUPLICATE_KEY: "is given twice; keep one",
  MULTIPLE_DOCS: "a second document starts here; remove the ---",
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put a value that holds ": " in quotes',
  TAG_RESOLVE_FAILED: "a value that starts with ! needs quotes",
};

/** The part of a line that comes before its value. */
const LEAD_IN = /^[- \u00a0\u202f]*(?:[\w.-]+:[ \u00a0\u202f]*)?/gm;

const isBlank = (node: unknown): boolean => node === null || (isScalar(node) && node.value === null && !node.source);

/** A YAML text that knows the line of each setting. Its messages never quote a value, which may be a secret. */
export class YamlFile {
  private readonly lines = new LineCounter();
  private readonly text: string;
  private readonly document: Document;

  constructor(text: string) {
    // Text pasted from a web page is often indented with no-break spaces, which YAML would take for part of the key.
    this.text = text.replace(/\r\n?/g, "\n").replace(LEAD_IN, (lead) => lead.replace(/\s/g, " "));
    this.document = parseDocument(this.text, { lineCounter: this.lines, prettyErrors: false, merge: true });
  }

  /** The content, or what is wrong with the YAML itself. `mayBeBlank` settings with no value are left out. */
  read(mayBeBlank: (key: string) => boolean): { content: unknown } | { mistakes: Mistake[] } {
    const mistakes = this.syntaxMistakes();
    if (mistakes.length > 0) return { mistakes };
    const { contents } = this.document;
    if (isMap(contents)) {
      contents.items = contents.items.filter(({ key, value }) => !(isBlank(value) && mayBeBlank(String(key))));
    }
    const blanks = this.blanks(contents, []);
    if (blanks.length > 0) return { mistakes: blanks };
    try {
      return { content: (this.document.toJS() as unknown) ?? {} };
    } catch (error) {
      return { mistakes: [{ line: 1, message: messageOf(error) }] };
    }
  }

  /** Reads a quoted number, `"true"` or `"false"` as if it had no quotes. False if the setting is none of those. */
  unquote(path: SettingPath): boolean {
    const node = this.document.getIn(path, true);
    if (!isScalar(node) || typeof node.value !== "string") return false;
    if (!/^((0|[1-9]\d*)(\.\d+)?|true|false)$/.test(node.value)) return false;
    node.value = JSON.parse(node.value);
    return true;
  }

  /** The line of a setting, or of the nearest one around it that is written. */
  lineOf(path: SettingPath): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
      node = pair ? pair.value : isSeq(node) ? node.items[Number(step)] : undefined;
      const marker = pair ? pair.key : node;
      if (isNode(marker) && marker.range) offset = marker.range[0];
    }
    return this.lines.linePos(offset).line;
  }

  /** Only the first, as the rest usually follow from it. */
  private syntaxMistakes(): Mistake[] {
    const found = [...this.document.errors, ...this.document.warnings].map((error) => ({
      offset: error.pos[0],
      problem: PLAIN_WORDS[error.code] ?? `is not valid YAML: ${error.message.replace(/: .*/s, "")}`,
    }));
    visit(this.document, {
      Alias: (_, alias) => {
        const problem = "a value that starts with * needs quotes, unless it names an &anchor above";
        if (!alias.resolve(this.document)) found.unshift({ offset: alias.range?.[0] ?? 0, problem });
      },
      Scalar: (_, { value, type, range }) => {
        const curly = type === "PLAIN" && typeof value === "string" && /^[\u2018\u201c]/.test(value);
        if (value === "__proto__")
          found.push({ offset: range?.[0] ?? 0, problem: "__proto__ is a reserved name; choose another" });
        if (curly) found.push({ offset: range?.[0] ?? 0, problem: 'has curly quotes; use "straight" ones' });
      },
    });
    return found.slice(0, 1).map(({ offset, problem }) => {
      const { line } = this.lines.linePos(offset);
      const key = /^[\s-]*([\w.-]+):(\s|$)/.exec(this.text.split("\n")[line - 1] ?? "")?.[1];
      return { line, message: key ? `${key}: ${problem}` : problem };
    });
  }

  /** YAML reads a forgotten value as null, and null lifts a limit. */
  private blanks(node: unknown, path: SettingPath): Mistake[] {
    if (isMap(node)) return node.items.flatMap(({ key, value }) => this.blanks(value, [...path, String(key)]));
    if (isSeq(node)) return node.items.flatMap((item, index) => this.blanks(item, [...path, index]));
    if (path.length === 0 || !isBlank(node)) return [];
    return [
      { line: this.lineOf(path), message: `${path.map(String).join(".")}: has no value; give one, or remove it` },
    ];
  }
}
