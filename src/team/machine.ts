import path from "node:path";
import type { Driver } from "../agents/driver.ts";
import { loadDriver } from "../agents/drivers.ts";
import type { Plan, Repo } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Machine } from "../executor/machine.ts";
import { writeToolShim } from "../executor/tool-shim.ts";
import { cleanEnvironment } from "../workspace/environment.ts";
import { openSandbox } from "../workspace/open-sandbox.ts";
import { openSite } from "../workspace/open-site.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import type { Site } from "../workspace/site.ts";
import type { Env, TeamFolder } from "./folders.ts";

export function openRepoSite(
  plan: Plan,
  repo: Repo,
  { home }: TeamFolder,
  dir: string,
  sandbox: Sandbox,
  userEnv: Env,
): Promise<Site> {
  return openSite({
    dir,
    checkout: path.resolve(plan.root, repo.name),
    repo,
    team: plan.team,
    sandbox,
    env: cleanEnvironment(userEnv, plan.root),
    hidden: [home],
    cacheDir: path.join(home, "cache"),
  });
}

/** The team's sandbox and sites beside the user's checkout. The caller holds the team's lock. */
export async function openMachine(
  plan: Plan,
  folder: TeamFolder,
  userEnv: Env,
  seats: Driver,
): Promise<Machine & { close(): Promise<void> }> {
  const sandbox = await openSandbox(plan.sandbox);
  const sites = new Map<string, Site>();
  const close = async (): Promise<void> => void (await Promise.all(sites.values().map((site) => site.close())));
  try {
    for (const [index, repo] of plan.repos.entries()) {
      sites.set(
        repo.name,
        await openRepoSite(plan, repo, folder, path.join(folder.dir, `repo-${index}`), sandbox, userEnv),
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
    home: folder.home,
    bin: writeToolShim(folder.dir),
    site: (repo) => sites.get(repo) ?? refuse(`The team has no repository "${repo}".`),
    sandbox,
    userEnv,
    env: cleanEnvironment(userEnv, plan.root),
    driver: (agent) => loadDriver(agent, seats),
    close,
  };
}
