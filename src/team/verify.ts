import { mkdtemp, rm } from "node:fs/promises";
import path from "node:path";
import { refuse } from "../core/refusal.ts";
import type { Line, State } from "../core/state.ts";
import { checksOn, type Evidence, holds, judge, noteRerun, timeoutFor } from "../core/trials.ts";
import type { Env } from "../env.ts";
import { findTeamBranch } from "../workspace/checkout.ts";
import { userGit } from "../workspace/git.ts";
import { openSandbox } from "../workspace/open-sandbox.ts";
import type { TeamFolder } from "./folders.ts";
import { openRepoSite } from "./machine.ts";
import { readState } from "./read.ts";
import { secretMask } from "./secrets.ts";

export interface Verification {
  repo: string;
  commit?: string;
  /** How the branch differs from what the receipt covers, if it does. */
  problem?: string;
  checks: Evidence[];
  verdict: "passed" | "unchecked" | "failed";
}

/** Runs the team's checks again on a clean copy of each team branch, trusting nothing that the team left behind. */
export async function verifyTeam(folder: TeamFolder, env: Env): Promise<Verification[]> {
  const state = readState(folder);
  if (!state.plan.branch) refuse(`Team ${state.plan.team} only reports, so it has no branch to verify.`);
  const verifications: Verification[] = [];
  for (const line of state.lines.values()) {
    const repo = line.repo.name;
    const { commit } = await findTeamBranch(userGit(path.resolve(state.plan.root, repo)), state.plan.team);
    if (commit !== line.tip) {
      const stands = commit ? `is at ${commit.slice(0, 12)}` : "does not exist";
      const problem = `The branch ${stands}, but the receipt covers exactly the commits up to ${line.tip.slice(0, 12)}.${commit ? "" : " `ropeteam resume` makes it again."}`;
      verifications.push({ repo, commit, problem, checks: [], verdict: "failed" });
      continue;
    }
    const checks = await runChecks(state, line, folder, env);
    verifications.push({
      repo,
      commit,
      checks,
      verdict: checks.length === 0 ? "unchecked" : checks.every(holds) ? "passed" : "failed",
    });
  }
  return verifications;
}

async function runChecks(state: State, line: Line, folder: TeamFolder, env: Env): Promise<Evidence[]> {
  const sandbox = await openSandbox(state.plan.sandbox);
  const redact = await secretMask(state.plan, env);
  const dir = await mkdtemp(path.join(folder.dir, "verify-"));
  const site = await openRepoSite(state.plan, { ...line.repo, base: line.tip }, folder, dir, sandbox, env);
  try {
    const results: Evidence[] = [];
    for (const check of checksOn(line)) {
      const request = { commit: line.tip, command: check.command, timeoutMs: timeoutFor(state, line, check) };
      const run = async (): Promise<Evidence> =>
        judge(line, check, line.tree, await site.run(request, new AbortController().signal));
      const first = await run();
      const last = first.verdict === "failed" ? await run() : first;
      if (last !== first) noteRerun(last, first.tests?.failed);
      results.push({ ...last, output: redact(last.output) });
    }
    return results;
  } finally {
    await site.close();
    await rm(dir, { recursive: true, force: true });
  }
}
