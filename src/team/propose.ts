import { existsSync } from "node:fs";
import type { Plan } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { planTeam, type TeamRequest } from "../planning/plan-team.ts";
import { sandboxProblem } from "../workspace/open-sandbox.ts";
import { teamFolder } from "./folders.ts";

/** A team that only reports is asked again and again, and leaves no branch to tell its runs apart by. */
export async function planUnderFreeName(request: TeamRequest): Promise<Plan> {
  const plan = await planTeam(request);
  if (plan.branch || request.name) return plan;
  let team = plan.team;
  for (let number = 2; existsSync(teamFolder(request.env, plan.root, team).journal); number++)
    team = `${plan.team}-${number}`;
  return { ...plan, team };
}

/** Refuses a plan whose sandbox this machine cannot give, unless the user `agrees` to do without. */
export async function withSandboxSettled(plan: Plan, agrees?: (question: string) => Promise<boolean>): Promise<Plan> {
  const problem = plan.sandbox ? await sandboxProblem() : undefined;
  if (!problem) return plan;
  return (await agrees?.(`${problem}\nRun agents and checks unconfined, with all your own access?`))
    ? { ...plan, sandbox: false }
    : refuse(problem.includes("--no-sandbox") ? problem : `${problem} Or pass --no-sandbox.`);
}
