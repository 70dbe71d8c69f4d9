import type { Driver } from "../driver.ts";
import { codex } from "./codex.ts";
import { connect } from "./connection.ts";
import { custom } from "./custom.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import type { Profile } from "./profile.ts";
import { openSession } from "./session.ts";

const PROFILES: Record<string, Profile> = { codex, gemini, opencode };

/** Drives `codex`, `gemini`, `opencode` or `acp:<command>` over the Agent Client Protocol. */
export function acpDriver(name: string): Driver {
  const profile = PROFILES[name] ?? custom(name.replace(/^acp:/, ""));
  return {
    async start(seat, signal) {
      const setup = await profile.prepare(seat, signal);
      signal.throwIfAborted();
      const agent = connect(seat, setup);
      const stop = (): Promise<boolean> => agent.stop(0);
      signal.addEventListener("abort", stop);
      try {
        return await openSession(agent, seat, profile, setup);
      } catch (error) {
        await stop();
        throw new Error(`${name} did not ${signal.aborted ? "answer in time" : "start"}: ${(error as Error).message}`);
      } finally {
        signal.removeEventListener("abort", stop);
      }
    },
  };
}
