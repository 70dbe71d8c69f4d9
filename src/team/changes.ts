import type { Step } from "../core/events.ts";
import type { State } from "../core/state.ts";
import type { TeamFolder } from "./folders.ts";
import { type Follower, followTeam } from "./follow.ts";

export interface ChangeOptions {
  /** Ends the loop, with the signal's reason. The team goes on. */
  signal?: AbortSignal;
  /** Hears the whole history first. */
  onStep?(step: Step, state: State): void;
}

/** Gives the team now, and again whenever it has changed, until the caller leaves the loop. */
export async function* changesOf(folder: TeamFolder, { signal, onStep }: ChangeOptions): AsyncGenerator<Follower> {
  let changed = Promise.withResolvers<void>();
  const wake = (): void => changed.resolve();
  const follower = followTeam(folder, wake, onStep);
  signal?.addEventListener("abort", wake);
  try {
    for (;;) {
      signal?.throwIfAborted();
      yield follower;
      await changed.promise;
      changed = Promise.withResolvers();
    }
  } finally {
    signal?.removeEventListener("abort", wake);
    follower.close();
  }
}
