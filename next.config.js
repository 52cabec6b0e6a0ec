/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  // Nearly every page is prerendered, so loading their server code ahead would only cost memory.
  experimental: { preloadEntriesOnStart: false },
  // `npm run check` runs tsc over the whole tree, so the build need not repeat it.
  typescript: { ignoreBuildErrors: true },
};

export default config;
