import { randomUUID } from "node:crypto";
import { rename } from "node:fs/promises";
import path from "node:path";
import { branchOf } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import { deleteTeamBranch, findTeamBranch } from "../workspace/checkout.ts";
import { removeTree } from "../workspace/disk.ts";
import { userGit } from "../workspace/git.ts";
import { DELETED, rootOf, type TeamFolder } from "./folders.ts";
import { lockTeam } from "./lock.ts";
import { readState } from "./read.ts";

/**
 * Removes the team's record, workspaces and branch, and gives notes on what was kept or can be brought back. A branch
 * that holds anything but the team's own commits stays.
 */
export async function deleteTeam(folder: TeamFolder, { keepBranch = false } = {}): Promise<string[]> {
  const name = path.basename(folder.dir);
  const unlock = lockTeam(folder) ?? refuse(`Team ${name} is running. Stop it first: ropeteam stop ${name}`);
  try {
    const state = readIfWhole(folder);
    const damaged = "Its journal could not be read, so its branch, if any, is kept.";
    const notes = !state ? [damaged] : state.plan.branch && !keepBranch ? await deleteBranches(state) : [];
    // The team is gone at once, even if removing its files is cut short.
    const leftover = `${folder.dir}.${randomUUID()}${DELETED}`;
    await rename(folder.dir, leftover);
    await removeTree(leftover);
    return notes;
  } finally {
    unlock();
  }
}

async function deleteBranches(state: State): Promise<string[]> {
  const { team } = state.plan;
  const notes: string[] = [];
  for (const line of state.lines.values()) {
    const root = rootOf(state, line);
    const { commit } = await findTeamBranch(userGit(root), team);
    if (commit === undefined) continue;
    const ours = commit === line.published || commit === line.tip;
    if (ours) await deleteTeamBranch(root, team);
    if (!ours) notes.push(`${branchOf(team)} has commits that are not the team's, so it is kept.`);
    else if (commit !== line.repo.base) notes.push(`To bring its branch back: git branch ${branchOf(team)} ${commit}`);
  }
  return notes;
}

function readIfWhole(folder: TeamFolder): State | undefined {
  try {
    return readState(folder);
  } catch {
    return undefined;
  }
}
