import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import type { SchemaEngine } from "@prisma/schema-engine-wasm";
import { openDatabase } from "../lib/store/database";
import { packagePath } from "../lib/util/package-path";

/** Prisma's schema cannot describe SQLite's full-text indexes, so migrations of their own make them. */
const FULL_TEXT_TABLES = ["", "_data", "_idx", "_config"].flatMap((part) => [
  `SourceTrigrams${part}`,
  `OutputTrigrams${part}`,
]);

/** Node 20 cannot import a .wasm file, so the package's entry point is done here by hand. */
async function loadSchemaEngine(): Promise<typeof SchemaEngine> {
  const bindings = (await import("@prisma/schema-engine-wasm/schema_engine_bg")) as unknown as {
    SchemaEngine: typeof SchemaEngine;
    __wbg_set_wasm: (exports: WebAssembly.Exports) => void;
  };
  const folder = dirname(createRequire(import.meta.url).resolve("@prisma/schema-engine-wasm"));
  const { instance } = await WebAssembly.instantiate(readFileSync(join(folder, "schema_engine_bg.wasm")), {
    "./schema_engine_bg.js": bindings,
  });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings.SchemaEngine;
}

/** The SQL that takes a fully migrated database to the Prisma schema, or null when they agree. */
export async function schemaDrift(): Promise<string | null> {
  const scratch = mkdtempSync(join(tmpdir(), "limitproof-schema-"));
  try {
    const file = join(scratch, "scratch.db");
    await (await openDatabase(file)).$disconnect();
    const files = readdirSync(packagePath("prisma"))
      .filter((name) => name.endsWith(".prisma"))
      .map((path) => ({ path, content: readFileSync(packagePath("prisma", path), "utf8") }));
    const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaLibSql({ url: `file:${file}` }));
    const datamodels = files.map(({ path, content }): [string, string] => [path, content]);
    const engine = await (await loadSchemaEngine()).new({ datamodels }, () => {}, adapter);
    const diff = await engine.diff({
      from: { tag: "schemaDatasource", files, configDir: scratch },
      to: { tag: "schemaDatamodel", files },
      script: true,
      exitCode: true,
      filters: { externalTables: FULL_TEXT_TABLES, externalEnums: [] },
    });
    return diff.exitCode === 0 ? null : (diff.stdout ?? "");
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
