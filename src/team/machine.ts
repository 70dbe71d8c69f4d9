import path from "node:path";
import type { Driver } from "../agents/driver.ts";
import { loadDriver } from "../agents/drivers.ts";
import type { Plan, Player, Repo } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import type { Env } from "../env.ts";
import type { Machine } from "../executor/machine.ts";
import { writeToolShim } from "../executor/tool-shim.ts";
import { cleanEnvironment } from "../workspace/environment.ts";
import { openSandbox } from "../workspace/open-sandbox.ts";
import { openSite, type SiteOptions } from "../workspace/open-site.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import type { Site } from "../workspace/site.ts";
import { cacheFolder, siteDir, type TeamFolder } from "./folders.ts";

export type MachinePlan = Pick<Plan, "team" | "root" | "repos" | "limits" | "sandbox">;

export function openRepoSite(
  plan: MachinePlan,
  repo: Repo,
  { home }: Pick<TeamFolder, "home">,
  dir: string,
  sandbox: Sandbox,
  userEnv: Env,
  more?: Partial<SiteOptions>,
): Promise<Site> {
  return openSite({
    dir,
    checkout: path.resolve(plan.root, repo.name),
    repo,
    team: plan.team,
    sandbox,
    env: cleanEnvironment(userEnv, plan.root),
    hidden: [home],
    cacheDir: cacheFolder(home),
    ...more,
  });
}

/** For work on commits and files, in which no program runs. The caller holds the team's lock. */
export async function withSite<Result>(
  plan: MachinePlan,
  repo: Repo,
  folder: TeamFolder,
  env: Env,
  use: (site: Site) => Promise<Result>,
): Promise<Result> {
  const dir = siteDir(folder, plan.repos.indexOf(repo));
  const site = await openRepoSite(plan, repo, folder, dir, await openSandbox(false), env);
  return use(site).finally(() => site.close());
}

/** The team's sandbox and sites beside the user's checkout, unless `more` says otherwise. The caller holds the team's lock. */
export async function openMachine(
  plan: MachinePlan,
  folder: Pick<TeamFolder, "home" | "dir">,
  userEnv: Env,
  seats: Driver,
  more?: (repo: Repo) => Partial<SiteOptions>,
): Promise<Machine & { close(): Promise<void> }> {
  const sandbox = await openSandbox(plan.sandbox);
  const sites = new Map<string, Site>();
  const close = async (): Promise<void> => void (await Promise.all(sites.values().map((site) => site.close())));
  try {
    for (const [index, repo] of plan.repos.entries()) {
      sites.set(
        repo.name,
        await openRepoSite(plan, repo, folder, siteDir(folder, index), sandbox, userEnv, more?.(repo)),
      );
    }
  } catch (error) {
    await close();
    throw error;
  }
  return {
    team: plan.team,
    limits: plan.limits,
    dir: folder.dir,
    hidden: [folder.home, ...sites.values().flatMap((site) => site.gitFolders)],
    bin: writeToolShim(folder.dir),
    site: (repo) => sites.get(repo) ?? refuse(`The team has no repository "${repo}".`),
    sandbox,
    userEnv,
    env: cleanEnvironment(userEnv, plan.root),
    driver: (agent) => loadDriver(agent, seats),
    close,
  };
}

/** The players of the team's roles, each once. */
export function playersOf({ roles, plan }: State): Player[] {
  const players = [...roles.values()].map(({ player }) => ({ ...player, ...plan.pinned }));
  return [...new Map(players.map((each) => [JSON.stringify(each), each])).values()];
}

/** Loads the agents' code while the base is being checked. Whatever fails here fails again when a member starts. */
export function preloadAgents(players: Player[], machine: Machine): void {
  for (const player of new Map(players.map((each) => [each.agent, each])).values()) {
    machine
      .driver(player.agent)
      .then((driver) => driver.preload?.(player, machine.userEnv))
      .catch(() => {});
  }
}
