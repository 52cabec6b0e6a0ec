// Next reads this file before it reports a build to its makers, and a build also runs when a git URL is installed.
process.env.NEXT_TELEMETRY_DISABLED = "1";

/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  // `npm run dev` serves at this address, and should write no file into the checkout.
  allowedDevOrigins: ["127.0.0.1"],
  agentRules: false,
  // Installed in a project, Next would otherwise guess at a root from that project's lockfile, and warn.
  outputFileTracingRoot: import.meta.dirname,
  // Nearly every page is prerendered, so loading their server code ahead would only cost memory.
  experimental: { preloadEntriesOnStart: false },
  // `npm run check` runs tsc over the whole tree, so the build need not repeat it.
  typescript: { ignoreBuildErrors: true },
};

export default config;
