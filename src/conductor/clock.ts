import { setImmediate } from "node:timers/promises";

export interface Clock {
  now(): number;
  /** Resolves once everything that has already arrived has had its turn. */
  soon(): Promise<void>;
  /** Gives a function that cancels the timer. */
  after(ms: number, act: () => void): () => void;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** It is monotonic: setting the machine's clock, or letting it sleep, uses up no limit and looks like no stall. */
export const realClock: Clock = {
  now: () => Math.round(performance.timeOrigin + performance.now()),
  soon: () => setImmediate(),
  after(ms, act) {
    const timer = setTimeout(act, Math.min(ms, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};
