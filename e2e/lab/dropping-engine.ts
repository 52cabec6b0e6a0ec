import { tamperedEngine, type TamperedEngine } from "./tampered-engine";

const LIMITS =
  /^(NanoCpus|Memory|PidsLimit|Cpuset|Blkio|Network(Mode|Disabled)|ReadonlyRootfs|Cap(Add|Drop)|SecurityOpt)/;

function withoutLimits(body: Buffer): string {
  return JSON.stringify(JSON.parse(body.toString()), (key, value: unknown) => {
    if (LIMITS.test(key)) return undefined;
    return key.startsWith("/") && typeof value === "string" ? value.replace(/,size=\d+/, "") : value;
  });
}

/** Silently takes the limits out of each create request. No daemon drops them all. */
export function droppingEngine(engine: { url: string }): Promise<TamperedEngine> {
  return tamperedEngine(engine, {
    rewrite: (path, body) => (path.includes("/containers/create") ? withoutLimits(body) : null),
  });
}
