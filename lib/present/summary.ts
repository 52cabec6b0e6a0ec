/** A summary's first sentence, which is a heading, and the reasons that follow it. */
export function splitSummary(summary: string): { headline: string; reasons: string } {
  const [headline = "", ...reasons] = summary.split(/\.(?: |$)/);
  return { headline, reasons: reasons.length > 0 ? summary.slice(headline.length + 2) : "" };
}
