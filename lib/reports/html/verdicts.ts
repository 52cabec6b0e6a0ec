import { formatReading, LIMITS, type Evidence, type Fix, type Verdict } from "../../contract";
import { formatAsks, SOURCE_WORDS } from "../../present/verdict-words";
import { formatInstant } from "../wording";
import { markup, type Content, type Markup } from "./markup";
import { block, status, table, verdictStatus } from "./parts";

export function fixNote(fix: Fix | null): Content {
  if (!fix) return null;
  const commands = fix.commands.length > 0 && block(fix.commands.join("\n"), "");
  return markup`<p><b>Fix:</b> ${fix.summary} ${fix.warning}</p>${commands}`;
}

export function verdictTable(verdicts: Verdict[], fixShown: Fix | null): Markup {
  // One fault of the engine's takes several limits with it, and is explained once.
  const said = new Set([fixShown?.summary]);
  const once = (text: string | undefined): boolean => text !== undefined && !said.has(text) && Boolean(said.add(text));

  const rows = verdicts.map((verdict) => {
    const { limit, summary, cause, fix, flagged, everNotEnforced } = verdict;
    const reading = (name: "asked" | "recorded" | "effective"): Markup => {
      const text =
        name === "asked" && verdict.asked.kind !== "unknown"
          ? (formatAsks(verdict) ?? "nothing")
          : formatReading(limit, verdict[name]);
      return markup`<td data-label="${name}">${text}</td>`;
    };
    const lapsed = everNotEnforced && verdict.status !== "not-enforced";
    const why = cause && !summary.includes(cause.message) && once(cause.message) && cause.message;
    return markup`<tr class="${(flagged || lapsed) && "bad"}"><th scope="row">${LIMITS[limit].title}</th>
      <td>${verdictStatus(verdict)}${lapsed && markup`<br>${status("bad", "Failed earlier")}`}</td>
      ${[reading("asked"), reading("recorded"), reading("effective")]}
      <td class="small">${summary} ${why}${once(fix?.summary) && fixNote(fix)}</td></tr>`;
  });
  return table("verdicts", ["Limit", "Verdict", "Asked", "Recorded", "Effective", "What it means"], rows);
}

function content({ missing, raw }: Evidence): Markup {
  return missing || raw === "" ? markup`<i class="muted">${missing ? "Does not exist" : "Empty"}</i>` : block(raw, "");
}

/** Each reading once, with the limits that rest on it. */
export function evidenceTable(verdicts: Verdict[]): Markup {
  const readings = new Map<string, { item: Evidence; limits: Set<string> }>();
  for (const { limit, evidence } of verdicts) {
    for (const item of evidence) {
      const identity = JSON.stringify([item.key, item.raw, item.at]);
      const limits = readings.get(identity)?.limits ?? new Set();
      readings.set(identity, { item, limits: limits.add(LIMITS[limit].title) });
    }
  }
  const rows = [...readings.values()].map(
    ({ item, limits }) => markup`<tr><th scope="row">${[...limits].join(", ")}</th>
      <td><code>${item.path}</code><br>
      <span class="muted">${SOURCE_WORDS[item.source]}${item.inside && ", from inside"} · ${formatInstant(item.at)}</span></td>
      <td>${content(item)}</td></tr>`,
  );
  return table("evidence", ["For", "Read from", "Content"], rows);
}
