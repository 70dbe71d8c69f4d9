import { mkdtemp } from "node:fs/promises";
import path from "node:path";
import type { ConnectOverCDPTransport, Page } from "playwright-core";
import { findProgram } from "../../agents/installed.ts";
import type { Env } from "../../env.ts";
import type { Running } from "../../workspace/sandbox.ts";
import type { Ground } from "./app.ts";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MAC_APPS = ["Google Chrome", "Chromium"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
const FLAGS = [
  ...["--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--disable-dev-shm-usage"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad"],
  ...["--password-store=basic", "--use-mock-keychain"],
];
/** Chromium takes commands on descriptors 3 and 4. A debugging port would be open to every other member. */
const OVER_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >&2';

export function findChromium(env: Env): string | undefined {
  const names = env.ROPETEAM_BROWSER ? [env.ROPETEAM_BROWSER] : [...PROGRAMS, ...MAC_APPS];
  const find = (name: string): string | undefined =>
    findProgram(path.basename(name), path.isAbsolute(name) ? { PATH: path.dirname(name) } : env);
  return names.values().map(find).find(Boolean);
}

export interface Chromium {
  /** Rejects with the browser's own words if it does not start. */
  page: Promise<Page>;
  stop(): Promise<unknown>;
}

/** Starts the browser with an empty profile, confined like the member. */
export async function startChromium(program: string, { env, sandbox, confinement }: Ground): Promise<Chromium> {
  const home = await mkdtemp(path.join(env.TMPDIR ?? "", "browser-"));
  // Its own sandbox cannot start inside another.
  const flags = [...FLAGS, `--user-data-dir=${home}`, ...(sandbox.kind === "none" ? [] : ["--no-sandbox"])];
  const running = sandbox.launch({
    command: "/bin/sh",
    args: ["-c", OVER_PIPES, "sh", program, ...flags],
    cwd: home,
    // It makes a socket in TMPDIR, and a workspace's full path is too long for one.
    env: { ...env, HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, TMPDIR: "." },
    confinement,
  });
  return { page: openPage(running), stop: () => running.stop(0) };
}

async function openPage(running: Running): Promise<Page> {
  let errors = "";
  running.child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-1000);
  });
  const ended = running.exited.then(() => Promise.reject(new Error(errors.trim() || "It ended at once.")));
  const open = async (): Promise<Page> => {
    const { chromium } = await import("playwright-core");
    const browser = await chromium.connectOverCDP(transportOf(running));
    // A download would be written by this process, which is not confined.
    return browser.newPage({ acceptDownloads: false });
  };
  return Promise.race([ended, open()]);
}

/** Each message is JSON, and ends in a zero byte. */
function transportOf({ child, exited }: Running): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\0`),
    close: () => void child.stdin.end(),
  };
  let unfinished = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const [first, ...more] = text.split("\0");
    const messages = [unfinished + first, ...more];
    unfinished = messages.pop() ?? "";
    // One at a time, so that the promises of a reply settle before the next event is heard.
    for (const message of messages) setImmediate(() => transport.onmessage?.(JSON.parse(message)));
  });
  exited.then(() => transport.onclose?.());
  return transport;
}
