import { hasScope, type Caller, type Service } from "../contract";
import { quoted } from "./attention";

/** A log can hold secrets, so only an admin gets its last lines. For an admin the summary ends with the very last. */
export function asSeenBy(caller: Caller, service: Service): Service {
  const attention = service.attention.map((each) => {
    const last = each.lastLines.at(-1);
    if (!hasScope(caller, "admin") || last === undefined) return { ...each, lastLines: [] };
    return { ...each, summary: `${each.summary} Its log ends: ${quoted(last)}` };
  });
  return { ...service, attention };
}
