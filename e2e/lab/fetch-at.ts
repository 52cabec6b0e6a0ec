import { request as plain } from "node:http";
import { request as secure, type RequestOptions } from "node:https";
import { Readable } from "node:stream";

/** A fetch that dials `place` whatever the address says, and still sends the address's Host, as DNS would have it. */
export function fetchAt(place: RequestOptions): typeof fetch {
  return async (input, init) => {
    const { url, method, headers, signal } = new Request(input, init);
    const { protocol, host, pathname, search } = new URL(url);
    const options = { method, path: pathname + search, headers: { host, ...Object.fromEntries(headers) } };
    return new Promise((resolve, reject) => {
      (protocol === "https:" ? secure : plain)({ ...place, ...options, signal: init?.signal ?? signal }, (answer) => {
        const pairs = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
        const body = answer.statusCode === 204 ? null : (Readable.toWeb(answer) as ReadableStream);
        resolve(new Response(body, { status: answer.statusCode, headers: pairs }));
      })
        .on("error", reject)
        .end(init?.body);
    });
  };
}
