import type { Session } from "../agents/driver.ts";
import type { Workspace } from "../workspace/site.ts";
import type { Browser } from "./browser/index.ts";
import type { Casting, Host } from "./executor.ts";
import type { Machine } from "./machine.ts";
import { seatFor } from "./seating.ts";

/** A started agent, with its browser if it has one. */
export interface Agent {
  key: string;
  conversation: string;
  session: Session;
  browser?: Browser;
  /** True if it had to be forced. */
  close(graceMs: number): Promise<boolean>;
}

/** An agent can play any turn that has its key. */
export function keyOf(
  { conversation, role, player, tools, token }: Casting,
  { dir, env }: Workspace,
  readOnly: boolean,
): string {
  return JSON.stringify([conversation, role, player, tools, token, dir, env, readOnly]);
}

export async function startAgent(
  machine: Machine,
  host: Host,
  casting: Casting,
  workspace: Workspace,
  readOnly: boolean,
  signal: AbortSignal,
): Promise<Agent> {
  const driver = await machine.driver(casting.player.agent);
  const plain = await seatFor(machine, host, casting, workspace, readOnly);
  const browser = casting.browser ? await (await import("./browser/index.ts")).withBrowser(plain, host) : undefined;
  const { startup } = machine.limits;
  const tooLong = new AbortController();
  const timer = setTimeout(() => tooLong.abort(), startup * 1000);
  try {
    const session = await driver.start(browser?.seat ?? plain, AbortSignal.any([signal, tooLong.signal]));
    const close = (graceMs: number): Promise<boolean> => session.close(graceMs).finally(() => browser?.close());
    return { key: keyOf(casting, workspace, readOnly), conversation: casting.conversation, session, browser, close };
  } catch (error) {
    browser?.close();
    if (!tooLong.signal.aborted) throw error;
    throw new Error(`It did not answer its handshake within ${startup} s. ${(error as Error).message}`, {
      cause: error,
    });
  } finally {
    clearTimeout(timer);
  }
}
