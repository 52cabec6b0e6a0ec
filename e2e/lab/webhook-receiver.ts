import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { WebhookMessage } from "../../lib/contract";

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  message: WebhookMessage;
  /** What it was answered. */
  status: number;
}

/** Listens on loopback for a server's alerts. Set `status` to make it refuse them. */
export async function webhookReceiver() {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const { status } = receiver;
    requests.push({ path: request.url!, headers: request.headers, body, message: JSON.parse(body), status });
    response.writeHead(status, { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    status: 200,
    requests,
    /** Each accepted alert, as "firing controller-lost cpu". */
    alerts: () =>
      requests.flatMap(({ message, status }) =>
        message.alert && status === 200
          ? [[message.status, message.alert.kind, ...message.alert.limits].join(" ")]
          : [],
      ),
    close: () => server.close().closeAllConnections(),
  };
  return receiver;
}
