export const SIDES = ["a", "b"] as const;
export type Side = (typeof SIDES)[number];

export const SIDE_LOOKS: Record<Side, { name: string; color: string }> = {
  a: { name: "A", color: "var(--color-muted)" },
  b: { name: "B", color: "var(--color-cpu)" },
};

export const RECORDED_HREF = "/compare?recorded=1";

export function compareHref(ids: Partial<Record<Side, string | null>>): string {
  const given = Object.entries(ids).filter((entry): entry is [string, string] => !!entry[1]);
  return `/compare?${new URLSearchParams(given).toString()}`;
}
