/** Above the kernel's range for outgoing connections, and no well-known program's. */
export const RELAY_PORT = 61_080;
/** shell/proxy-preload.cjs, in scratch space that is never collected. */
export const NODE_PRELOAD = "/dev/shm/.limitproof-proxy.cjs";

const LOOPBACK = [
  { name: "localhost", entry: "localhost" },
  { name: "127.0.0.1", entry: "127.0.0.1" },
  { name: "::1", entry: "[::1]" },
];

/** The program's variables, over those that lead its HTTP clients to the relay. Without them it reaches nothing. */
export function proxyEnvironment(hosts: readonly string[], own: Record<string, string>): Record<string, string> {
  const url = `http://127.0.0.1:${RELAY_PORT}`;
  // A program's own servers are reached directly, unless the list gives that name to the server's loopback.
  const direct = LOOPBACK.filter(({ entry }) => !hosts.some((host) => `${host}:`.startsWith(`${entry}:`)));
  const proxies = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct.map(({ name }) => name).join(",") };
  return {
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toLowerCase(), own[name] ?? value])),
    NODE_USE_ENV_PROXY: "1",
    // A sandbox's caches go with it, and would only take its memory. Its root is read-only, so pip can break nothing.
    PIP_NO_CACHE_DIR: "1",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    PIP_BREAK_SYSTEM_PACKAGES: "1",
    npm_config_cache: "/dev/shm/cache/npm",
    npm_config_update_notifier: "false",
    ...own,
    NODE_OPTIONS: `--require ${NODE_PRELOAD} ${own.NODE_OPTIONS ?? ""}`.trim(),
  };
}
