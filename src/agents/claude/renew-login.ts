import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Seat } from "../driver.ts";
import { openChannel } from "./channel.ts";
import { launchOf, STREAMING } from "./launch.ts";
import type { Login } from "./login.ts";

const PATIENCE_MS = 30_000;

/**
 * Renewing a subscription's token needs the user's whole Claude Code folder writable, where a member could plant
 * settings or hooks. So a second Claude Code does it: one with no tools and no prompt, that sees nothing of the member.
 */
export async function renewLogin(seat: Seat, login: Login, signal: AbortSignal): Promise<void> {
  const scratch = mkdtempSync(path.join(os.tmpdir(), "ropeteam-login-"));
  const { command, args, env } = launchOf(seat, login, [...STREAMING, "--tools="]);
  const own = { CLAUDE_CONFIG_DIR: scratch, TMPDIR: scratch, CLAUDE_CODE_TMPDIR: scratch };
  const running = seat.sandbox.launch({
    command,
    args,
    cwd: scratch,
    env: { ...env, ...own, PATH: seat.userEnv.PATH ?? "" },
    confinement: { writable: [scratch, login.folder], readable: [], hidden: seat.confinement.writable },
  });
  const stop = (): Promise<boolean> => running.stop(PATIENCE_MS);
  const timer = setTimeout(stop, PATIENCE_MS);
  signal.addEventListener("abort", stop);
  const channel = openChannel(running, { hear: () => {}, answer: async () => ({}) });
  // Asking for the plan's usage needs a fresh token, and calls no model. A failure shows in the member's next call.
  await channel.request({ subtype: "get_usage", skip_behaviors: true }).catch(() => {});
  running.child.stdin.end();
  await running.exited;
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);
  rmSync(scratch, { recursive: true, force: true });
}
