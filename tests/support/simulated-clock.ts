import { setImmediate } from "node:timers/promises";

/** A clock that moves only when told to, and fires its timers in a fixed order. */
export function simulatedClock() {
  let now = 0;
  let timers = [];
  function after(ms, act) {
    const timer = { at: now + ms, act };
    timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => {
      if (timers.includes(timer)) timers.splice(timers.indexOf(timer), 1);
    };
  }
  const sleep = (ms) => new Promise((resolve) => after(ms, resolve));
  /** Fires the next timer, unless it is past `until`, and lets everything run that can without time passing. */
  async function fire(until = Number.POSITIVE_INFINITY) {
    if (!timers[0] || timers[0].at > until) return false;
    const { at, act } = timers.shift();
    now = at;
    act();
    await setImmediate();
    return true;
  }
  return {
    now: () => now,
    after,
    sleep,
    soon: () => sleep(0),
    fire,
    async advance(ms) {
      const until = now + ms;
      await setImmediate();
      while (await fire(until));
      now = until;
    },
    /** As when the process dies. */
    dropTimers() {
      timers = [];
    },
  };
}
