import { limitsWith, type LimitWith, type Profile } from "../contract";

export const CEILING_LIMITS = limitsWith("ceiling");
export type CeilingLimit = LimitWith<"ceiling">;

/** The most that any request gets, whoever sends it. */
export type Ceilings = Partial<Record<CeilingLimit | "timeoutMs", number>>;

/** The limits that pass their ceiling. One that is lifted passes any. */
export function overCeiling(ceilings: Ceilings, limits: Partial<Profile["limits"]>): [CeilingLimit, number][] {
  return CEILING_LIMITS.flatMap((name) => {
    const [value, ceiling] = [limits[name], ceilings[name]];
    return ceiling !== undefined && value !== undefined && (value ?? Infinity) > ceiling ? [[name, ceiling]] : [];
  });
}
