import {
  capacityOf,
  LimitproofError,
  listOf,
  serviceId,
  serviceLogQuerySchema,
  serviceLogSchema,
  serviceQuerySchema,
  serviceSamplesQuerySchema,
  serviceSamplesSchema,
  serviceSchema,
  serviceTrendSchema,
  suggestionsSchema,
  visibleOwner,
  type Service,
  type ServiceKey,
  type ServiceQuery,
} from "../../contract";
import { serviceChart } from "../../services/service-chart";
import { serviceLog } from "../../services/service-log";
import { suggestionsFor } from "../../services/suggestions";
import { asSeenBy } from "../../services/visible-service";
import { defineRoute, type Route, type RouteCall } from "../route";

const HOUR_MS = 3_600_000;

/** Services are other people's containers, which a caller who sees only its own work does not see. */
function listed({ serviceTracker, caller }: RouteCall<unknown, unknown>): Service[] {
  return visibleOwner(caller) === undefined ? serviceTracker.list() : [];
}

async function named({ serviceTracker, fleet, caller, query }: RouteCall<ServiceQuery, unknown>): Promise<ServiceKey> {
  // An engine that is no longer watched still has its history.
  const engine = fleet.find(query.engine)?.name ?? query.engine ?? "";
  const key = { engine, group: query.group ?? null, name: query.name };
  if (visibleOwner(caller) === undefined) {
    if (serviceTracker.containersOf(key).length > 0) return key;
    await serviceTracker.history.write(false);
    if (await serviceTracker.history.store.has(serviceId(key))) return key;
  }
  throw new LimitproofError(
    "not-found",
    "There is no such service; check its engine, group and name against /services",
  );
}

function checkOrder(from: number, to: number): void {
  if (from >= to)
    throw new LimitproofError("invalid-request", "from: is not before to; swap them, or check their zones");
}

export const serviceRoutes: Route[] = [
  defineRoute({
    name: "listServices",
    method: "GET",
    path: "/services",
    scope: "read",
    summary: "Every service that runs, waits for a restart or needs attention",
    response: listOf(serviceSchema),
    handle: (call) => ({ items: listed(call).map((service) => asSeenBy(call.caller, service)) }),
  }),
  defineRoute({
    name: "listServiceTrends",
    method: "GET",
    path: "/services/trends",
    scope: "read",
    summary: "The last five minutes of every listed service",
    response: listOf(serviceTrendSchema),
    handle: (call) => ({
      items: listed(call).map(({ engine, group, name }) => {
        const key = { engine, group, name };
        return { ...key, ...call.serviceTracker.history.trend(serviceId(key), Date.now()) };
      }),
    }),
  }),
  defineRoute({
    name: "getServiceSamples",
    method: "GET",
    path: "/services/samples",
    scope: "read",
    summary: "One service over a period, across restarts and re-creation",
    query: serviceSamplesQuerySchema,
    response: serviceSamplesSchema,
    async handle(call) {
      const to = call.query.to ? Date.parse(call.query.to) : Date.now();
      const from = call.query.from ? Date.parse(call.query.from) : to - HOUR_MS;
      checkOrder(from, to);
      return serviceChart(call.serviceTracker, await named(call), { from, to });
    },
  }),
  defineRoute({
    name: "getServiceLog",
    method: "GET",
    path: "/services/log",
    scope: "admin",
    summary: "The end of a service's log, read from the engine",
    query: serviceLogQuerySchema,
    response: serviceLogSchema,
    async handle(call) {
      const { q, lines } = call.query;
      const [from, to] = [call.query.from, call.query.to].map((time) => (time ? new Date(time) : undefined));
      if (from && to) checkOrder(from.getTime(), to.getTime());
      const key = await named(call);
      const { engine } = call.fleet.get(key.engine).require();
      return serviceLog(call.serviceTracker, engine, key, { from, to, q, lines }, call.http.req.raw.signal);
    },
  }),
  defineRoute({
    name: "suggestLimits",
    method: "GET",
    path: "/services/suggestions",
    scope: "read",
    summary: "Limits that a service's last week suggests",
    query: serviceQuerySchema,
    response: suggestionsSchema,
    async handle(call) {
      const key = await named(call);
      return suggestionsFor(call.serviceTracker, key, capacityOf(call.fleet.find(key.engine)?.view(), "cpus"));
    },
  }),
];
