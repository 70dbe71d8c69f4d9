import { branchOf } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import type { Env } from "../env.ts";
import { findTeamBranch } from "../workspace/checkout.ts";
import { userGit } from "../workspace/git.ts";
import type { TeamFolder } from "./folders.ts";
import { rootOf } from "./folders.ts";
import { withSite } from "./machine.ts";

/**
 * Before a team goes on: makes its branch again if that was deleted, and refuses if the branch holds landings that the
 * journal has lost, which would be done and paid for twice. The caller holds the team's lock.
 */
export async function restoreBranches(state: State, folder: TeamFolder, env: Env): Promise<void> {
  const { plan } = state;
  for (const line of plan.branch ? state.lines.values() : []) {
    const { commit } = await findTeamBranch(userGit(rootOf(state, line), env), plan.team);
    const { published, tip } = line;
    if (commit === published || commit === tip) continue;
    await withSite(plan, line.repo, folder, env, async (site) => {
      if (commit === undefined) return published && site.publish(undefined, published);
      if (!(await site.store.objects.read(`refs/kept/${commit}`)) || (await site.store.isAncestor(commit, tip))) return;
      const branch = branchOf(plan.team);
      refuse(
        `${branch} has commits of the team's that ${folder.journal} does not record: the journal has lost its last ` +
          `steps. That work is safe on the branch. To go on, rename it (git branch -m ${branch} <another name>) and ` +
          "resume: the tasks that the journal lacks then pass their gates again.",
      );
    });
  }
}
