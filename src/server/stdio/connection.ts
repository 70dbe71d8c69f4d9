import path from "node:path";
import type { Plan } from "../../core/plan.ts";
import type { TeamRequest } from "../../planning/request.ts";
import { findTeam, type TeamFolder } from "../../team/folders.ts";

/** What the user has said, in the flags of `ropeteam mcp`. The client can change none of it. */
export interface Settings {
  /** Part of every team's request. */
  request: TeamRequest;
  /** Teams start without the user being asked. */
  yes?: boolean;
  /** The client may answer the user's questions. */
  allowAnswers?: boolean;
  /** In seconds. */
  waitLimit?: number;
}

/** What this client has been told of one team. Everything else is in the journal, where the next client finds it. */
export interface Acquaintance {
  folder: TeamFolder;
  /** It has read the lead's role and brief. */
  briefed: boolean;
  /** The lead's turn that it has read. Its next wait ends that turn. */
  turn?: string;
  /** The user's questions that it has been asked to show, each with whether a dialog is still to follow. */
  passedOn: Map<string, boolean>;
}

/** One client, from its handshake until it hangs up. */
export class Connection {
  readonly settings: Settings;
  /** By lower-case team name. A team starts from the very plan that was shown. */
  readonly proposals = new Map<string, Plan>();
  readonly #teams = new Map<string, Acquaintance>();
  #last?: string;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** Without a name: the team last used here or, failing that, the most recently active. */
  team(name: string | undefined): Acquaintance {
    const folder = findTeam(this.settings.request, name ?? this.#last);
    this.#last = path.basename(folder.dir);
    const known = this.#teams.get(this.#last) ?? { folder, briefed: false, passedOn: new Map() };
    this.#teams.set(this.#last, known);
    return known;
  }

  /** A new team may have the name of a deleted one. */
  meet(name: string): void {
    this.#last = name.toLowerCase();
    this.#teams.delete(this.#last);
  }
}
