/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  // `npm run check` runs tsc over the whole tree, so the build need not repeat it.
  typescript: { ignoreBuildErrors: true },
};

export default config;
