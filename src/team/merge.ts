import { branchOf } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Line, State } from "../core/state.ts";
import { checksOn, evidenceKey } from "../core/trials.ts";
import type { Env } from "../env.ts";
import type { TeamView } from "../views/team.ts";
import { fastForward, findTeamBranch, inspectCheckout, mergeBase, resolveRevision } from "../workspace/checkout.ts";
import { userGit } from "../workspace/git.ts";
import type { TeamFolder } from "./folders.ts";
import { rootOf } from "./folders.ts";
import { isLocked } from "./lock.ts";
import { operate } from "./operate.ts";
import { readState, readTeam } from "./read.ts";
import { verifyTeam } from "./verify.ts";

/** Queues the base branches' newer commits for landing. False if there are none. The team must then be conducted. */
export async function queueSync(folder: TeamFolder, from?: string): Promise<boolean> {
  const state = readState(folder);
  if (!state.plan.branch) refuse(`Team ${state.plan.team} only reports, so it has no branch.`);
  const newer = await newerCommits(state, from);
  for (const [line, commit] of newer) {
    const already = state.tasks.values().some(({ spec, status }) => spec.merge === commit && status !== "skipped");
    if (!already) await operate(folder, "sync", { commit, repo: line.repo.name });
  }
  return newer.size > 0;
}

/** The head of each base branch that the team branch lacks. */
async function newerCommits(state: State, from?: string): Promise<Map<Line, string>> {
  const newer = new Map<Line, string>();
  for (const line of state.lines.values()) {
    const root = rootOf(state, line);
    const commit = await resolveRevision(root, from ?? line.repo.baseBranch ?? "HEAD");
    if ((await mergeBase(root, commit, line.published ?? line.repo.base)) !== commit) newer.set(line, commit);
  }
  return newer;
}

/** Syncs a team that is at rest and fit to hand over. Gives the team's view if the sync did not land. */
export async function syncToHandOver(
  folder: TeamFolder,
  partial: boolean | undefined,
  conduct: () => Promise<TeamView>,
): Promise<TeamView | undefined> {
  const { team, status } = readTeam(folder);
  if (isLocked(folder)) refuse(`Team ${team} is still running. Wait for it, or stop it: ropeteam stop ${team}`);
  if (status !== "complete" && !partial)
    refuse(`Team ${team} is ${status}, not complete. Go on with it, or pass --partial to take only what has landed.`);
  if (status === "stopped" && (await newerCommits(readState(folder))).size > 0) {
    refuse(
      `The base branch has moved, and a sync would also resume team ${team}'s other tasks. If that is fine, run: ropeteam sync ${team}`,
    );
  }
  if (!(await queueSync(folder))) return undefined;
  const view = await conduct();
  return (await queueSync(folder)) ? view : undefined;
}

/** Fast-forwards the user's branches to the team's, which must be synced. Gives the branches that moved. */
export async function mergeTeam(folder: TeamFolder, env: Env): Promise<string[]> {
  const state = readState(folder);
  const lines = [...state.lines.values()];
  const branches: string[] = [];
  for (const line of lines) {
    const root = rootOf(state, line);
    const { branch } = await inspectCheckout(root);
    const { baseBranch = branch } = line.repo;
    if (branch !== baseBranch)
      refuse(
        `The team started from ${baseBranch}, but ${root} is on ${branch ?? "a detached HEAD"}. Switch to ${baseBranch} first.`,
      );

    branches.push(branch ?? "HEAD");
  }
  await requireChecked(state, folder, env);
  for (const line of lines) await fastForward(rootOf(state, line), line.tip);
  return branches;
}

/** Refuses a team branch that the receipt does not cover, or that the checks do not hold on. */
export async function requireChecked(state: State, folder: TeamFolder, env: Env): Promise<void> {
  const lines = [...state.lines.values()];
  for (const line of lines) {
    const { commit } = await findTeamBranch(userGit(rootOf(state, line)), state.plan.team);
    if (commit !== line.tip)
      refuse(
        `${branchOf(state.plan.team)} is not where the team left it, so the receipt does not cover it. See \`ropeteam verify\`.`,
      );
  }
  // The last task may have run only some of the checks, or none.
  const checked = lines.every((line) => checksOn(line).every((check) => line.evidence.has(evidenceKey(line, check))));
  if (!checked && (await verifyTeam(folder, env)).some(({ verdict }) => verdict === "failed")) {
    refuse(
      `The checks fail on the team branch, so nothing was merged or pushed. See \`ropeteam verify ${state.plan.team}\`.`,
    );
  }
}
