import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { RateLimit } from "../access/rate-limit";
import type { Site } from "../access/site";
import { KIB, LimitproofError, plural } from "../contract";
import type { ApiEnv } from "./route";
import type { Services } from "./services";
import { signInPage } from "./sign-in-page";

export const API_ROOT = "/api/v1";
const FOR_PROGRAMS = /^\/(api|mcp|metrics)(\/|$)/;
const COOKIE_DAYS = 30;

/** Next's own start-up is inline script, so that much has to be allowed. Nothing is fetched from elsewhere. */
const PAGE_POLICY =
  "default-src 'self'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
  "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/** Cookies do not tell ports apart, so each instance on a machine has its own. */
export function cookieName(owner: string): string {
  return `limitproof-${owner.slice(0, 8)}`;
}

function checkSite(http: Context<ApiEnv>, site: Site): void {
  const host = http.req.header("host") ?? "";
  const origin = http.req.header("origin");
  const remedy = "if browsers should reach limitproof there, start it with --public-url";
  if (!site.allowsHost(host)) throw new LimitproofError("forbidden", `Host: is not a name of this server; ${remedy}`);
  if (origin !== undefined && !site.allowsOrigin(origin, host)) {
    throw new LimitproofError("forbidden", `Origin: is not this server's own; ${remedy}`);
  }
}

/** The token of a sign-in link or of the sign-in form. */
async function offeredToken(http: Context<ApiEnv>): Promise<string | undefined> {
  const small = Number(http.req.header("content-length")) <= 4 * KIB;
  if (http.req.method !== "POST") return http.req.query("token");
  return (small && new URLSearchParams(await http.req.text()).get("token")) || "";
}

/** Every request passes here first: pages, files, routes and streams. Only `/health` needs no token. */
export function gate({ access, owner, policy }: Services, site: Site): MiddlewareHandler<ApiEnv> {
  const rateLimit = new RateLimit(policy.rateLimit);
  const signIn = (http: Context<ApiEnv>, token: string): Response => {
    if (!access.authenticate(token)) return http.html(signInPage(true), 401);
    const secure = site.isOverTls(http.req.header("host") ?? "", http.req.header("x-forwarded-proto"));
    setCookie(http, cookieName(owner), token, {
      httpOnly: true,
      sameSite: "Lax",
      secure,
      maxAge: COOKIE_DAYS * 86_400,
    });
    const { pathname, searchParams } = new URL(http.req.url);
    searchParams.delete("token");
    // Two slashes would name another host.
    return http.redirect(
      pathname.replace(/^\/+/, "/") + (searchParams.size > 0 ? `?${searchParams.toString()}` : ""),
      303,
    );
  };

  return async (http, next) => {
    const { outgoing } = http.env;
    const { path, method } = http.req;
    const isPage = !FOR_PROGRAMS.test(path);
    outgoing.setHeader("x-content-type-options", "nosniff").setHeader("referrer-policy", "same-origin");
    outgoing.setHeader("cross-origin-resource-policy", "same-origin");
    if (isPage) outgoing.setHeader("content-security-policy", PAGE_POLICY);
    else outgoing.setHeader("cache-control", "no-store");
    checkSite(http, site);
    if (path === `${API_ROOT}/health` && (method === "GET" || method === "HEAD")) return http.json({ status: "ok" });

    const offered = isPage ? await offeredToken(http) : undefined;
    if (offered !== undefined) return signIn(http, offered.trim());

    const bearer = /^Bearer +(\S+)$/i.exec(http.req.header("authorization") ?? "")?.[1];
    const token = bearer ?? getCookie(http, cookieName(owner)) ?? "";
    const caller = access.authenticate(token);
    if (!caller && isPage) return http.html(signInPage(false), 401);
    if (!caller) {
      throw new LimitproofError(
        "unauthorized",
        token ? "Authorization: the token is not valid" : "Authorization: is required; send Bearer and a token",
      );
    }
    // A browser adds its cookie by itself, so a change must also show which page asked for it.
    if (bearer === undefined && method !== "GET" && method !== "HEAD" && http.req.header("origin") === undefined) {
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
    http.set("stillAllowed", () => access.authenticate(token) !== null);
    return next();
  };
}
