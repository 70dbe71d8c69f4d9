import type { Plan } from "../core/plan.ts";
import type { TeamFolder } from "../team/folders.ts";
import { type Follower, followTeam } from "../team/follow.ts";
import { progressIn, type TimedProgress } from "../text/output.ts";
import { type TeamView, viewOf } from "../views/team.ts";
import { Conversations, type Said } from "./conversations.ts";

/** What the screen is drawn from. */
export interface Source {
  view: TeamView;
  /** Time worked, up to this moment. */
  seconds: number;
  /** The latest things that happened, oldest first. */
  recent: TimedProgress[];
  conversation(member: string): Said[];
}

const RECENT_KEPT = 100;
/** The conductor may share this process, so a busy team is drawn only this often. */
const REDRAW_MS = 50;

/** Follows a team's journal and transcripts. */
export class Feed implements Source {
  view: TeamView;
  readonly recent: Source["recent"] = [];
  readonly #follower: Follower;
  readonly #conversations: Conversations;
  readonly #onChange: () => void;
  #stale = false;
  #timer?: NodeJS.Timeout;

  constructor(folder: TeamFolder, onChange: () => void) {
    this.#onChange = onChange;
    this.#follower = followTeam(
      folder,
      () => {
        this.#stale = true;
        this.#changed();
      },
      (step, state) => {
        for (const progress of progressIn(step, state))
          if (this.recent.push(progress) > RECENT_KEPT) this.recent.shift();
      },
    );
    this.#conversations = new Conversations(folder, () => this.#changed());
    this.view = viewOf(this.#follower.state, this.#follower.conducted);
  }

  get seconds(): number {
    const { clock, jobs } = this.#follower.state;
    const busy = this.view.status === "running" && jobs.size > 0;
    return (clock.worked + (busy ? Math.max(0, Date.now() - clock.now) : 0)) / 1000;
  }

  get plan(): Plan {
    return this.#follower.state.plan;
  }

  conversation(member: string): Said[] {
    return this.#conversations.of(member);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#follower.close();
    this.#conversations.close();
  }

  #changed(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#stale) this.view = viewOf(this.#follower.state, this.#follower.conducted);
      this.#stale = false;
      this.#onChange();
    }, REDRAW_MS);
  }
}
