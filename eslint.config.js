import nextVitals from "eslint-config-next/core-web-vitals";
import { defineConfig, globalIgnores } from "eslint/config";
import tseslint from "typescript-eslint";

/** Lowest first. A folder of lib/ may import only from the layers before its own. */
const LAYERS = [
  ["contract"],
  ["limits", "client", "util", "present"],
  ["kernel", "store", "policy", "copy", "adapters"],
  ["engine", "images", "access", "reports", "retention"],
  ["monitor", "egress"],
  ["services"],
  ["runner", "alerts", "metrics"],
  ["proofs", "workspaces"],
  ["mcp"],
  ["api"],
  ["server"],
  // The adapter comes after the core, so that only the code which reads settings and starts a server can import it.
  ["docker"],
  ["config"],
  ["cli"],
];
const OWNED_PACKAGES = { docker: ["dockerode"], store: ["@prisma/*", "@libsql/*"] };
const TESTS = ["**/*.test.ts", "**/*.test.tsx", "e2e/**"];

function importRule(folder, bannedFolders, prefix) {
  const patterns = Object.entries(OWNED_PACKAGES)
    .filter(([owner]) => owner !== folder)
    .map(([owner, group]) => ({ group, message: `Only lib/${owner} imports this.` }));
  patterns.push({
    regex: `^${prefix}(${bannedFolders.join("|")})(/|$)`,
    message: "See the layers in eslint.config.js.",
  });
  return { "no-restricted-imports": ["error", { patterns }] };
}

const layerRules = LAYERS.flatMap((layer, index) =>
  layer.map((folder) => ({
    files: [`lib/${folder}/**`],
    ignores: TESTS,
    rules: importRule(
      folder,
      LAYERS.slice(index)
        .flat()
        .filter((other) => other !== folder),
      "(\\.\\./)+",
    ),
  })),
);
const serverOnly = LAYERS.flat().filter((folder) => !["contract", "client", "present"].includes(folder));

const DOCKER_WORDS = [
  "Identifier[name=/^(HostConfig|frameReader)$/]",
  "Literal[value=/HostConfig|^inspect\\u002F|^(docker|podman)$/]",
  "TemplateElement[value.raw=/HostConfig|^inspect\\u002F/]",
  "MemberExpression[property.name='product']",
  "ImportDeclaration[source.value=/kernel\\u002F(host-source|process)$/]",
  "ImportDeclaration[source.value=/limits\\u002Fdocker|^\\.+\\u002Fdocker\\u002F(binding|record|settings)/]",
].map((selector) => ({ selector, message: "Only lib/docker and lib/limits/docker know Docker's shapes and names." }));

export default defineConfig(
  globalIgnores([".next/", "dist/", "lib/store/generated/", "next-env.d.ts", "test-results/", "playwright-report/"]),
  { files: ["app/**/*.{ts,tsx}", "components/**/*.{ts,tsx}"], extends: [nextVitals] },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, ignoreUsingDeclarations: true }],
    },
  },
  { files: ["**/*.{js,mjs}"], extends: [tseslint.configs.recommended] },
  {
    files: TESTS,
    extends: [tseslint.configs.disableTypeChecked],
    rules: { "@typescript-eslint/explicit-module-boundary-types": "off" },
  },
  ...layerRules,
  {
    files: ["lib/**", "components/**", "app/**"],
    // The API's own description of an engine names its product, for people to read.
    ignores: [
      ...TESTS,
      "**/fixtures/**",
      "lib/docker/**",
      "lib/limits/docker/**",
      "lib/limits/bindings.ts",
      "lib/contract/engine.ts",
      "lib/present/describe-engine.ts",
    ],
    rules: { "no-restricted-syntax": ["error", ...DOCKER_WORDS] },
  },
  {
    files: ["app/**", "components/**"],
    ignores: TESTS,
    rules: importRule("components", serverOnly, "(@/|(\\.\\./)+)lib/"),
  },
);
