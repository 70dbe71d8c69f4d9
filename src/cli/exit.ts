import type { TeamStatus } from "../core/state.ts";

export const EXIT = { ok: 0, failed: 1, badInput: 2, waiting: 3, interrupted: 130 } as const;

export const EXIT_OF: Record<TeamStatus, number> = {
  planned: EXIT.ok,
  running: EXIT.ok,
  complete: EXIT.ok,
  failed: EXIT.failed,
  waiting: EXIT.waiting,
  stopped: EXIT.interrupted,
};

/** What asks a command to end. */
export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
