import Image from "next/image";
import type { ReactNode } from "react";
import { z } from "zod";
import { Disclosure } from "@/components/controls/disclosure";
import { Table } from "@/components/controls/table";
import { TABLE_TYPE, type MimeBundle } from "@/lib/contract";

/** The formats that cannot hold a script. Any other form, HTML and SVG among them, is shown as text. */
const IMAGE_TYPES = ["image/png", "image/jpeg"];
const SHOWN = { rows: 100, columns: 50, cellChars: 200, chars: 100_000 };

const tableSchema = z.object({
  schema: z.object({ fields: z.array(z.object({ name: z.union([z.string(), z.number()]) })) }),
  data: z.array(z.record(z.string(), z.unknown())),
  rowCount: z.number().optional(),
});

const asText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

function Text({ label, value }: { label: string; value: unknown }): ReactNode {
  return (
    <pre
      role="group"
      aria-label={label}
      tabIndex={0}
      className="max-h-80 overflow-auto font-mono text-[13px]/5 break-all whitespace-pre-wrap"
    >
      {asText(value).slice(0, SHOWN.chars)}
    </pre>
  );
}

function DataFrame({ schema, data, rowCount = data.length }: z.infer<typeof tableSchema>): ReactNode {
  const names = schema.fields.slice(0, SHOWN.columns).map(({ name }) => String(name));
  const rows = data.slice(0, SHOWN.rows);
  const isNumeric = names.map((name) => rows.some((row) => typeof row[name] === "number"));
  const align = (column: number): string | undefined => (isNumeric[column] ? "text-right tabular-nums" : undefined);
  const left = [
    rows.length < rowCount && `${rows.length} of ${rowCount.toLocaleString("en")} rows`,
    names.length < schema.fields.length && `${names.length} of ${schema.fields.length} columns`,
  ].filter(Boolean);
  return (
    <div className="w-fit max-w-full">
      <div className="flex max-h-80 flex-col overflow-clip rounded-lg border whitespace-nowrap">
        <Table label="Table">
          <thead>
            <tr>
              {names.map((name, column) => (
                <th key={column} className={align(column)}>
                  {name.slice(0, SHOWN.cellChars)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {names.map((name, column) => (
                  <td key={column} className={align(column)}>
                    {asText(row[name] ?? "").slice(0, SHOWN.cellChars)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </Table>
      </div>
      {left.length > 0 && <p className="mt-1.5 text-xs text-muted">The first {left.join(" and ")}</p>}
    </div>
  );
}

/** One value of a step, in its richest form that is safe to draw. */
export function ResultView({ bundle }: { bundle: MimeBundle }): ReactNode {
  const { "text/plain": plain = "", ...forms } = bundle;
  const imageType = IMAGE_TYPES.find((type) => typeof forms[type] === "string");
  if (imageType) {
    const src = `data:${imageType};base64,${asText(forms[imageType]).trim()}`;
    const alt = asText(plain).slice(0, SHOWN.cellChars);
    return (
      <Image
        src={src}
        alt={alt}
        width={0}
        height={0}
        unoptimized
        className="h-auto max-h-120 w-auto max-w-full rounded-lg border bg-[#fff]"
      />
    );
  }
  const table = tableSchema.safeParse(forms[TABLE_TYPE]).data;
  if (table) return <DataFrame {...table} />;
  return (
    <div className="space-y-2">
      <Text label="Value" value={plain} />
      {Object.entries(forms)
        .slice(0, SHOWN.columns)
        .map(([type, value]) => (
          <Disclosure key={type} summary={`As ${type.slice(0, 60)}`} className="text-xs">
            <Text label={type} value={value} />
          </Disclosure>
        ))}
    </div>
  );
}
