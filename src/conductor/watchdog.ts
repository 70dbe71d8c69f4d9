import type { Activity } from "../agents/driver.ts";
import type { Conductor } from "./conductor.ts";

interface Watch {
  lastSign: number;
  silences: number;
  progress: string;
  tools: Set<string>;
  cancel(): void;
}

/** Tells the core when a member has been silent for the stall limit. Signs of life are too many for the journal. */
export class Watchdog {
  readonly #conductor: Conductor;
  readonly #redact: (text: string) => string;
  readonly #watches = new Map<string, Watch>();

  constructor(conductor: Conductor, redact = (text: string): string => text) {
    this.#redact = redact;
    this.#conductor = conductor;
    conductor.subscribe(({ events }) => {
      for (const event of events) {
        // Setting up a workspace and starting an agent are not silence: a turn is watched from its first activity.
        if (event.type === "TurnBegan" || event.type === "DutyEnded") this.#forget(event.member);
        if (event.type === "TurnEnded" && event.how === "ended") this.#watch(event.member);
      }
    });
  }

  observe(member: string, activity: Activity): void {
    const watch = this.#watches.get(member) ?? this.#watch(member);
    watch.lastSign = this.#conductor.clock.now();
    watch.silences = 0;
    if (activity.kind === "text") watch.progress = this.#redact(watch.progress + activity.text).slice(-300);
    if (activity.kind === "tool-ended") watch.tools.delete(activity.id);
    if (activity.kind === "tool-started") {
      watch.tools.add(activity.id);
      watch.progress = this.#redact(`${activity.tool} ${activity.detail}`).slice(0, 300);
    }
  }

  close(): void {
    for (const member of this.#watches.keys()) this.#forget(member);
  }

  #forget(member: string): void {
    this.#watches.get(member)?.cancel();
    this.#watches.delete(member);
  }

  #watch(member: string): Watch {
    this.#forget(member);
    const { clock, state } = this.#conductor;
    const limit = state.plan.limits.stall * 1000;
    const look = (): void => {
      if (watch.tools.size > 0) watch.lastSign = clock.now();
      const left = watch.lastSign + limit - clock.now();
      watch.cancel = clock.after(left > 0 ? left : limit, look);
      if (left <= 0)
        this.#conductor.post({ type: "noteSilence", member, times: ++watch.silences, progress: watch.progress });
    };
    const watch: Watch = {
      lastSign: clock.now(),
      silences: 0,
      progress: "",
      tools: new Set(),
      cancel: clock.after(limit, look),
    };
    this.#watches.set(member, watch);
    return watch;
  }
}
