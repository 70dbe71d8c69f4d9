// A worker's connection to a conductor: HTTP/2 over TLS, with one stream for the link and one for each transfer.
import { once } from "node:events";
import http2, { type Http2Session, type ServerHttp2Stream } from "node:http2";
import type { AddressInfo } from "node:net";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import tls from "node:tls";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { type ClusterKey, MAKE_A_KEY } from "./key.ts";
import { Link } from "./link.ts";
import { type ShiftTicket, SILENCE_MS, type ToConductor, type ToWorker, type Transfer } from "./protocol.ts";

/** Both ends prove that they hold the cluster key. TLS 1.3 would let a server answer with a certificate instead. */
const PRE_SHARED_KEY = {
  ciphers: "ECDHE-PSK-CHACHA20-POLY1305",
  minVersion: "TLSv1.2",
  maxVersion: "TLSv1.2",
} as const;
/** Enough for packs to fill a wide-area line, and little enough that the link is not stuck behind one. */
const WINDOW_BYTES = 1 << 20;
const HTTP2 = { settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 256 };
const LINK_PATH = "/link";

export type Bytes = AsyncIterable<Buffer>;
type Address = Pick<ShiftTicket, "host" | "port">;

export interface Accepted {
  link: Link<ToWorker>;
  close(): void;
}

export interface Gateway {
  /** As workers reach it. */
  address: Address;
  /** Lets one connection in for this shift, until the signal is aborted. */
  admit(shift: string, signal: AbortSignal, accept: (connection: Accepted) => void): void;
  close(): void;
}

export interface Dialled {
  link: Link<ToConductor>;
  /** Resolves once the conductor has taken all of `body`. */
  put(transfer: Transfer, body: Bytes): Promise<void>;
  get(transfer: Transfer): Promise<Bytes>;
  close(): void;
}

export function gatewaySettings(env: Env, key: ClusterKey): { listen: Address; advertise?: Address } {
  const read = (name: string): Address | undefined => {
    const value = env[name]?.trim();
    if (!value) return undefined;
    const url = URL.parse(`tcp://${value}`);
    if (!url?.hostname || url.pathname) refuse(`${name} is "${value}". Give host or host:port, such as 10.0.0.5:7400.`);
    return { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port) };
  };
  const listen = read("ROPETEAM_CLUSTER_LISTEN") ?? { host: "127.0.0.1", port: 0 };
  const advertise = read("ROPETEAM_CLUSTER_ADVERTISE");
  if (!advertise && ["0.0.0.0", "::"].includes(listen.host))
    refuse(`Workers cannot connect to ${listen.host}. Set ROPETEAM_CLUSTER_ADVERTISE to this machine's address.`);
  if (key.short && !/^(127\.[\d.]+|::1|localhost)$/.test(listen.host))
    refuse(`ROPETEAM_CLUSTER_KEY is too short to guard a port beyond loopback. ${MAKE_A_KEY}`);
  return { listen, advertise };
}

export async function openGateway(
  env: Env,
  key: ClusterKey,
  carry: (transfer: Transfer, body: Readable) => Promise<Bytes | undefined>,
): Promise<Gateway> {
  const { listen, advertise } = gatewaySettings(env, key);
  const admitted = new Map<string, (connection: Accepted) => void>();
  const shifts = new WeakMap<tls.TLSSocket, string>();
  const pskCallback = (socket: tls.TLSSocket, shift: string): Buffer | null => {
    shifts.set(socket, shift);
    return admitted.has(shift) ? key.linkSecret(shift) : null;
  };
  const server = tls.createServer({ ...PRE_SHARED_KEY, pskCallback, handshakeTimeout: SILENCE_MS }, (socket) => {
    const shift = shifts.get(socket) ?? "";
    const accept = admitted.get(shift);
    admitted.delete(shift);
    if (!accept) return void socket.destroy();
    const session = http2.performServerHandshake(socket.setNoDelay(), HTTP2);
    const close = tend(session, socket);
    session.on("stream", (stream, { ":path": path = "" }) => {
      if (path !== LINK_PATH) return void answer(stream, () => carry(JSON.parse(decodeURI(path.slice(1))), stream));
      stream.respond();
      accept({ link: new Link(stream), close });
    });
  });
  server.on("tlsClientError", (_, socket) => socket.destroy());
  await once(server.listen(listen.port, listen.host), "listening").catch((error) =>
    refuse(`Cannot listen for workers: ${error.message}. Check ROPETEAM_CLUSTER_LISTEN.`),
  );
  return {
    address: { host: (advertise ?? listen).host, port: advertise?.port || (server.address() as AddressInfo).port },
    admit(shift, signal, accept) {
      admitted.set(shift, accept);
      signal.addEventListener("abort", () => admitted.delete(shift));
    },
    close: () => void server.close(),
  };
}

async function answer(stream: ServerHttp2Stream, carry: () => Promise<Bytes | undefined>): Promise<void> {
  stream.on("error", () => {});
  // An answer that came before the end of the request would cut it short.
  const heardOut = (): Promise<void> => finished(stream.resume(), { writable: false }).catch(() => {});
  try {
    const bytes = await carry();
    await heardOut();
    stream.respond();
    await pipeline(bytes ?? [], stream);
  } catch (error) {
    if (stream.headersSent) return void stream.destroy(error as Error);
    await heardOut();
    if (stream.destroyed) return;
    stream.respond({ ":status": 500 });
    stream.end((error as Error).message);
  }
}

export async function dial({ host, port, shift }: ShiftTicket, key: ClusterKey): Promise<Dialled> {
  const socket = tls.connect({
    ...PRE_SHARED_KEY,
    host,
    port,
    pskCallback: () => ({ identity: shift, psk: key.linkSecret(shift) }),
    checkServerIdentity: () => undefined,
  });
  await once(socket, "secureConnect", { signal: AbortSignal.timeout(SILENCE_MS) }).catch((error) => {
    socket.destroy();
    throw error;
  });
  const session = http2.connect("https://conductor", { ...HTTP2, createConnection: () => socket.setNoDelay() });
  const open = (path: string): http2.ClientHttp2Stream => session.request({ ":method": "POST", ":path": path });
  async function request(transfer: Transfer, body: Bytes | []): Promise<Readable> {
    const stream = open(`/${encodeURI(JSON.stringify(transfer))}`);
    const cut = once(stream, "close").then(() => Promise.reject(new Error("A transfer was cut short.")));
    const [[headers]] = await Promise.race([Promise.all([once(stream, "response"), pipeline(body, stream)]), cut]);
    if (headers[":status"] !== 200) throw new Error(await text(stream));
    return stream;
  }
  return {
    close: tend(session, socket),
    link: new Link(open(LINK_PATH)),
    put: async (transfer, body) => void (await request(transfer, body)).resume(),
    get: (transfer) => request(transfer, []),
  };
}

/** Gives a function that closes at once, without waiting for a peer that may be gone. */
function tend(session: Http2Session, socket: tls.TLSSocket): () => void {
  session.on("error", () => {}).on("remoteSettings", () => session.setLocalWindowSize(WINDOW_BYTES));
  return () => {
    session.destroy();
    socket.destroy();
  };
}
