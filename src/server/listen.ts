import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";

export interface Listening {
  url: string;
  close(): void;
}

/** Serves on loopback. Port 0 takes a free one. */
export async function listen(serve: (request: Request) => Response | Promise<Response>, port = 0): Promise<Listening> {
  // The global Request and Response stay Node's own, as this may run inside a user's program.
  const server = createServer(getRequestListener(serve, { overrideGlobalObjects: false }));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
