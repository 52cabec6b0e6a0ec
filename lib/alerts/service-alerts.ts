import { serviceId, type Service } from "../contract";
import type { Policy } from "../policy/policy";
import type { Finding } from "./findings";

/** One finding for a service, however many things are wrong with it. Its cause's code is the gravest of them. */
export function sickService(
  service: Service,
  rules: Policy["alerts"],
  now: number,
  isOpen: (key: string) => boolean,
): Finding[] {
  const key = `service/${serviceId(service)}`;
  const wanted = service.attention.filter(({ kind }) => rules.attention.includes(kind));
  const [gravest] = wanted;
  const hasLasted = wanted.some(({ since }) => now - Date.parse(since) >= rules.attentionMs);
  if (!gravest || !(hasLasted || isOpen(key))) return [];
  const { engine, group, name } = service;
  return [
    {
      key,
      subject: "service",
      kind: "service-attention",
      engine,
      host: null,
      service: { group, name },
      limits: [],
      explains: [],
      cause: { code: gravest.kind, message: wanted.map(({ summary }) => summary).join(" ") },
      fix: null,
      example: null,
    },
  ];
}
