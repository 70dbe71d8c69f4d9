import { mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { Seats } from "../agents/seats.ts";
import { realClock } from "../conductor/clock.ts";
import { Journal } from "../conductor/journal.ts";
import type { Plan } from "../core/plan.ts";
import { branchOf } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { initialState, type Starts } from "../core/state.ts";
import { step } from "../core/step.ts";
import type { Env } from "../env.ts";
import { type TeamView, viewOf } from "../views/team.ts";
import { fields, userGit } from "../workspace/git.ts";
import { isTeam, rootFile, siteDirs, type TeamFolder, teamFolder } from "./folders.ts";
import { lockTeam } from "./lock.ts";
import { openMachine } from "./machine.ts";

/** The team that the plan would give. It changes nothing, and refuses a graph that could not run. */
export function previewTeam(plan: Plan): TeamView {
  const now = realClock.now();
  const state = initialState(plan, {}, now);
  step(state, { type: "formTeam" }, now);
  return viewOf(state, false);
}

export async function checkNameIsFree(plan: Plan, env: Env): Promise<void> {
  const { team } = plan;
  if (isTeam(teamFolder(env, plan.root, team))) refuseTaken(team);
  for (const repo of plan.branch ? plan.repos : []) {
    const git = userGit(path.resolve(plan.root, repo.name));
    const branches = fields(await git(["for-each-ref", "--format=%(refname:lstrip=2)%00", "refs/heads/ropeteam"]));
    const inTheWay = (branch: string): boolean =>
      branch === "ropeteam" || `${branch}/`.toLowerCase().startsWith(`${branchOf(team.toLowerCase())}/`);
    const taken = branches.map((branch) => branch.trim()).find(inTheWay);
    if (taken)
      refuse(
        `The branch ${taken} is in the way of ${branchOf(team)}. Rename or delete it, or pick another name with --name.`,
      );
  }
}

function refuseTaken(team: string): never {
  return refuse(
    `There is already a team "${team}" in this project. Use it (ropeteam resume ${team}), delete it (ropeteam delete ${team}), or pick another name with --name.`,
  );
}

/** Records the team. Nothing runs until it is conducted. */
export async function createTeam(plan: Plan, env: Env): Promise<TeamFolder> {
  previewTeam(plan);
  await checkNameIsFree(plan, env);
  if (plan.temporal) await (await import("../cluster/executor.ts")).checkCluster(plan.temporal, env);
  const folder = teamFolder(env, plan.root, plan.team);
  await mkdir(folder.dir, { recursive: true, mode: 0o700 });
  const unlock = lockTeam(folder) ?? refuseTaken(plan.team);
  try {
    if (isTeam(folder)) refuseTaken(plan.team);
    const draft = `${folder.journal}.new`;
    // An earlier start that died here has left nothing that anyone did work in.
    const leftovers = [draft, `${draft}-journal`, `${draft}-wal`, ...siteDirs(folder)];
    await Promise.all(leftovers.map((each) => rm(each, { recursive: true, force: true })));
    await writeFile(rootFile(folder), await realpath(plan.root));
    const starts = await firstCommits(plan, folder, env);
    const at = realClock.now();
    const { events } = step(initialState(plan, starts, at), { type: "formTeam" }, at);
    Journal.create(draft, { plan, starts, at }, { at, events });
    await rename(draft, folder.journal);
    return folder;
  } finally {
    unlock();
  }
}

async function firstCommits(plan: Plan, folder: TeamFolder, env: Env): Promise<Starts> {
  const machine = await openMachine(plan, folder, env, new Seats());
  try {
    return Object.fromEntries(
      await Promise.all(plan.repos.map(async ({ name }) => [name, await machine.site(name).start()])),
    );
  } finally {
    await machine.close();
  }
}
