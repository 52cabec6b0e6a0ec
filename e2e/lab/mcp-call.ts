import type { Client } from "@modelcontextprotocol/client";

export async function call(client: Client, name: string, input: Record<string, unknown>, signal?: AbortSignal) {
  const { content, isError = false } = await client.callTool({ name, arguments: input }, { signal });
  return {
    isError,
    texts: content.flatMap((block) => (block.type === "text" ? block.text : [])),
    images: content.filter((block) => block.type === "image"),
  };
}
