import type { Context, MiddlewareHandler } from "hono";
import { GuessBrake } from "../access/guess-brake";
import { proxyUser } from "../access/proxy-users";
import { RateLimit } from "../access/rate-limit";
import type { Site } from "../access/site";
import { hasScope, LimitproofError, plural, SIGN_IN, type Caller } from "../contract";
import { storageFull } from "../store/storage-error";
import { sha256 } from "../util/sha256";
import { cookieOf, offeredToken, signIn } from "./browser-sign-in";
import { requireScope } from "./require-scope";
import type { ApiEnv } from "./route";
import type { Services } from "./services";
import { fileKeyPage, signInPage } from "./sign-in-page";

export const API_ROOT = "/api/v1";
const FOR_PROGRAMS = /^\/(api|mcp|metrics)(\/|$)/;
/** What a browser fetches by its address alone. */
const FILES = /^\/api\/v1\/(executions\/(export$|[^/]+\/(report$|artifacts\/))|workspaces\/[^/]+\/files\/)/;
/** Where an MCP client looks for OAuth after a 401. */
const OAUTH = /^(\/mcp)?\/\.well-known\/|^\/(register|authorize|token)$/;

/** Next's own start-up is inline script, so that much has to be allowed. Nothing is fetched from elsewhere. */
const PAGE_POLICY =
  "default-src 'self'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
  "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

function checkSite(http: Context<ApiEnv>, site: Site): void {
  const host = http.req.header("host") ?? "";
  const origin = http.req.header("origin");
  const remedy = "if browsers should reach limitproof there, start it with --public-url";
  if (!site.allowsHost(host)) throw new LimitproofError("forbidden", `Host: is not a name of this server; ${remedy}`);
  if (origin !== undefined && !site.allowsOrigin(origin, host)) {
    throw new LimitproofError("forbidden", `Origin: is not this server's own; ${remedy}`);
  }
}

function unauthorized(bearer: string | undefined, http: Context<ApiEnv>): LimitproofError {
  const problem =
    bearer !== undefined
      ? "the token is not valid"
      : /limitproof-/.test(http.req.header("cookie") ?? "")
        ? "is required, as a cookie alone gives no access; send Bearer and a token, or sign in again"
        : "is required; send Bearer and a token";
  return new LimitproofError("unauthorized", `Authorization: ${problem}`);
}

/** Every request passes here first: pages, files, routes and streams. Only `/health` needs no token. */
export function gate(services: Services, site: Site): MiddlewareHandler<ApiEnv> {
  const { access, signIns, instanceId, policy } = services;
  const rateLimit = new RateLimit(policy.rateLimit);
  const brake = new GuessBrake();
  const byToken = async (token: string): Promise<Caller | null> => {
    await brake.hold(token, access.authenticate(token) !== null);
    return access.authenticate(token);
  };

  const byCookie = (http: Context<ApiEnv>, isPage: boolean, isFile: boolean): Caller | null => {
    const found = signIns.find(cookieOf(http, instanceId));
    if (!found) return null;
    const key = http.req.header(SIGN_IN.keyHeader);
    const shown = key !== undefined ? sha256(key) : isFile ? http.req.query(SIGN_IN.fileKeyParam) : "";
    return isPage || sha256(shown ?? "") === sha256(found.fileKey) ? found.caller : null;
  };

  const formFor = (http: Context<ApiEnv>): string => {
    const cookie = cookieOf(http, instanceId);
    return signInPage(cookie && !signIns.find(cookie) ? "ended" : undefined);
  };

  const answerSignIn = async (http: Context<ApiEnv>, token: string): Promise<Response> => {
    if (token === "") return http.html(formFor(http), 401);
    const caller = await byToken(token);
    if (!caller || !hasScope(caller, "read")) return http.html(signInPage(caller ? "metrics" : "invalid"), 401);
    return signIn(http, services, site, { token, caller });
  };

  return async (http, next) => {
    const { outgoing } = http.env;
    const { path, method } = http.req;
    const isPage = !FOR_PROGRAMS.test(path);
    outgoing.setHeader("x-content-type-options", "nosniff").setHeader("referrer-policy", "same-origin");
    outgoing.setHeader("cross-origin-resource-policy", "same-origin");
    // A file's key only reads, and the sign-in form is posted to the address at which it was shown.
    const isRead = method === "GET" || method === "HEAD";
    const isFile = FILES.test(path) && (isRead || method === "POST");
    const opensFile = isFile && (http.req.header("accept")?.includes("text/html") ?? false);
    if (isPage || opensFile) outgoing.setHeader("content-security-policy", PAGE_POLICY);
    if (!isPage) outgoing.setHeader("cache-control", "no-store");
    checkSite(http, site);
    if (path === `${API_ROOT}/health` && isRead) {
      if (services.store.recorder.isStorageFull()) throw storageFull();
      return http.json({ status: "ok" });
    }

    if (OAUTH.test(path)) {
      throw new LimitproofError(
        "not-found",
        "limitproof has no OAuth. The client's token is missing or not valid; have it send Authorization: Bearer and a token with the run scope",
      );
    }

    const offered = isPage || opensFile ? await offeredToken(http) : undefined;
    if (offered !== undefined) return answerSignIn(http, offered);

    const bearer = /^Bearer +(\S+)$/i.exec(http.req.header("authorization") ?? "")?.[1];
    const request = {
      address: http.env.incoming.socket.remoteAddress,
      header: (name: string) => http.req.header(name),
    };
    const user = bearer === undefined ? proxyUser(policy.trustedProxy, request) : null;
    const byProxy = user?.scope ? { name: user.name, scope: user.scope } : null;
    const caller = bearer === undefined ? (byProxy ?? byCookie(http, isPage, isFile && isRead)) : await byToken(bearer);
    if (!caller && user) {
      const problem = `The proxy has signed in ${user.name}, who has no scope here; add them or their group to trustedProxy in the policy`;
      if (isPage) return http.text(problem, 403);
      throw new LimitproofError("forbidden", problem);
    }
    if (!caller && (isPage || opensFile)) return http.html(isPage ? formFor(http) : fileKeyPage(), 401);
    if (!caller) throw unauthorized(bearer, http);
    if (path !== "/metrics") requireScope(caller, "read");
    // A browser adds its cookie, or the proxy's, by itself, so a change must also show which page asked for it.
    if (bearer === undefined && !isRead && http.req.header("origin") === undefined) {
      throw new LimitproofError("forbidden", "Origin: is required with a cookie; programs send Authorization: Bearer");
    }
    // One page is dozens of files, which a strict limit on the API should not break.
    if (!isPage && !rateLimit.admits(caller.name)) {
      const rate = plural(policy.rateLimit.perSecond, "request");
      throw new LimitproofError(
        "rate-limited",
        `This token has passed ${rate} a second; slow down, or raise rateLimit`,
      );
    }
    http.set("caller", caller);
    http.set(
      "stillAllowed",
      () =>
        (bearer === undefined ? (byProxy ?? signIns.find(cookieOf(http, instanceId))) : access.authenticate(bearer)) !==
        null,
    );
    return next();
  };
}
