import type { Env } from "../env.ts";
import { listRoles, type RoleSummary } from "../formats/roles.ts";
import { writeConfig } from "../planning/init.ts";
import { copyPreset, listPresets, type PresetSummary, showPreset } from "../planning/preset-commands.ts";
import type { TeamRequest } from "../planning/request.ts";
import { createTeam, previewTeam } from "../team/create.ts";
import { type Diagnosis, examine } from "../team/examine.ts";
import { findTeam, type Place, requireFolder } from "../team/folders.ts";
import { type Collected, collectGarbage } from "../team/gc.ts";
import { summarizeTeams, type TeamSummary } from "../team/list.ts";
import { planUnderFreeName, withSandboxSettled } from "../team/propose.ts";
import type { TeamView } from "../views/team.ts";
import { type RunOptions, Team } from "./team.ts";

/** The flags of `ropeteam run`, `ask` and `debate`. */
export type TeamOptions = Omit<TeamRequest, "cwd" | "env">;

export interface Proposal {
  /** The members, tasks, gates and limits that the team would have. */
  view: TeamView;
  /** Starts exactly this team, whatever has changed in the config since. */
  start(options?: RunOptions): Promise<Team>;
}

/** The git repository around `folder`. `env` is where keys, the home folder and ROPETEAM_HOME are read from. */
export function openProject(folder = ".", env: Env = process.env): Project {
  return new Project({ cwd: requireFolder(folder), env });
}

export class Project {
  readonly #place: Place;

  constructor(place: Place) {
    this.#place = place;
  }

  /** Plans a team. It changes and spends nothing. */
  async propose(options: TeamOptions): Promise<Proposal> {
    const { env } = this.#place;
    const plan = await planUnderFreeName({ ...options, ...this.#place });
    return {
      view: previewTeam(plan),
      async start(how) {
        const team = new Team(await createTeam(await withSandboxSettled(plan), env), env);
        await team.resume(how);
        return team;
      },
    };
  }

  /** Plans a team and starts it. Resolves once it runs. */
  async start({ detach, ...options }: TeamOptions & RunOptions): Promise<Team> {
    return (await this.propose(options)).start({ detach });
  }

  /** A team that exists, whoever started it. Default: the most recently active. */
  team(name?: string): Team {
    return new Team(findTeam(this.#place, name), this.#place.env);
  }

  teams(): TeamSummary[] {
    return summarizeTeams(this.#place);
  }

  roles(): RoleSummary[] {
    return listRoles(this.#place.cwd, this.#place.env);
  }

  presets(): PresetSummary[] {
    return listPresets(this.#place.cwd, this.#place.env);
  }

  /** The preset's graph, as text. */
  showPreset(name: string): string {
    return showPreset(this.#place.cwd, this.#place.env, name);
  }

  /** Copies a preset into the project, and gives the new file. */
  copyPreset(name: string, newName?: string): string {
    return copyPreset(this.#place.cwd, this.#place.env, name, newName);
  }

  /** Writes the project's config from what is detected. */
  init(): Promise<{ file: string; text: string }> {
    return writeConfig(this.#place.cwd);
  }

  /** Frees disk space, in all projects. No work is lost. */
  gc(): Promise<Collected> {
    return collectGarbage(this.#place.env);
  }

  /** Checks git, the sandbox and each agent. No model is called. */
  doctor(): Promise<Diagnosis[]> {
    return Array.fromAsync(examine(this.#place));
  }
}
