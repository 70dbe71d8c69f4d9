import { existsSync } from "node:fs";
import type { Plan } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import { decisionRecord } from "../../formats/notes/decision-record.ts";
import { planTeam, type TeamRequest } from "../../planning/plan-team.ts";
import { decisionOf } from "../../records/facts.ts";
import { checkNameIsFree, createTeam, previewTeam } from "../../team/create.ts";
import { type TeamFolder, teamFolder } from "../../team/folders.ts";
import { readState } from "../../team/read.ts";
import { sandboxProblem } from "../../workspace/open-sandbox.ts";
import { type ConductFlags, conductAndReport } from "../conducting.ts";
import { confirm, hasTerminal } from "../confirm.ts";
import { EXIT } from "../exit.ts";
import { here, painter, print, printJson } from "../output.ts";
import { proposalText } from "../proposal.ts";

interface StartFlags extends ConductFlags, Omit<TeamRequest, "cwd" | "env"> {
  yes?: boolean;
  dryRun?: boolean;
}

export async function run(
  goal: string | undefined,
  flags: StartFlags & { addRole?: string[]; removeRole?: string[]; path?: string[] },
): Promise<number> {
  return (await start({ ...flags, goal, addRoles: flags.addRole, removeRoles: flags.removeRole, paths: flags.path }))
    .code;
}

export async function ask(role: string, goal: string, paths: string[], flags: StartFlags): Promise<number> {
  return (await start({ ...flags, goal, ask: role, paths: paths.length > 0 ? paths : undefined })).code;
}

export async function debate(
  goal: string,
  flags: StartFlags & { option?: string[]; debaters?: number; position?: string[]; debaterAgent?: string[] },
): Promise<number> {
  const { option: options = [], debaters, position: positions, debaterAgent: agents } = flags;
  const { code, folder } = await start({ ...flags, goal, debate: { options, debaters, positions, agents } });
  const state = folder && !flags.json && !flags.detach ? readState(folder) : undefined;
  const held = state?.tasks
    .values()
    .find(({ spec, children, unfinishedChildren }) => spec.debate && children.length > 0 && unfinishedChildren === 0);
  if (state && held) print(`\n${decisionRecord(decisionOf(state, held))}`);
  return code;
}

async function start(flags: StartFlags): Promise<{ code: number; folder?: TeamFolder }> {
  const { env } = here();
  const plan = await planUnderFreeName(flags);
  const view = previewTeam(plan);
  if (!flags.dryRun) await checkNameIsFree(plan, env);
  const stream = flags.dryRun && !flags.json ? process.stdout : process.stderr;
  stream.write(`${proposalText(view, painter(stream))}\n\n`);

  const approved = !flags.dryRun && (flags.yes || (hasTerminal() && (await confirm("Start this team?"))));
  if (!approved) {
    if (flags.json) printJson(view);
    if (flags.dryRun) return { code: EXIT.ok };
    process.stderr.write(
      hasTerminal() ? "Nothing was started.\n" : "Nothing was started. Pass --yes to approve this proposal.\n",
    );
    return { code: hasTerminal() ? EXIT.interrupted : EXIT.waiting };
  }
  const folder = await createTeam(await withSandboxSettled(plan), env);
  return { code: await conductAndReport(folder, flags), folder };
}

/** A team that only reports is asked again and again, and leaves no branch to tell its runs apart by. */
async function planUnderFreeName(flags: StartFlags): Promise<Plan> {
  const plan = await planTeam({ ...flags, ...here() });
  if (plan.branch || flags.name) return plan;
  let team = plan.team;
  for (let number = 2; existsSync(teamFolder(process.env, plan.root, team).journal); number++)
    team = `${plan.team}-${number}`;
  return { ...plan, team };
}

/** `--yes` does not agree to this. */
async function withSandboxSettled(plan: Plan): Promise<Plan> {
  const problem = plan.sandbox ? await sandboxProblem() : undefined;
  if (!problem) return plan;
  const agreed =
    hasTerminal() && (await confirm(`${problem}\nRun agents and checks unconfined, with all your own access?`));
  return agreed
    ? { ...plan, sandbox: false }
    : refuse(problem.includes("--no-sandbox") ? problem : `${problem} Or pass --no-sandbox.`);
}
