import type { Step } from "../core/events.ts";
import type { State } from "../core/state.ts";
import type { TeamFolder } from "./folders.ts";
import { type Follower, followTeam } from "./follow.ts";

export interface WaitOptions {
  /** Ends the wait, with the signal's reason. The team goes on. */
  signal?: AbortSignal;
  /** Hears the steps that are taken during the wait. */
  onStep?(step: Step, state: State): void;
}

/** Follows the team until `find` gives something. It looks now, and after every change. */
export async function waitFor<Found>(
  folder: TeamFolder,
  find: (team: Follower) => Found | undefined,
  { signal, onStep }: WaitOptions = {},
): Promise<Found> {
  signal?.throwIfAborted();
  let wake: (() => void) | undefined;
  const onChange = (): void => wake?.();
  const follower = followTeam(folder, onChange, (step, state) => wake && onStep?.(step, state));
  signal?.addEventListener("abort", onChange);
  try {
    for (; ; signal?.throwIfAborted()) {
      const found = find(follower);
      if (found !== undefined) return found;
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
  } finally {
    signal?.removeEventListener("abort", onChange);
    follower.close();
  }
}
