import type { Plan } from "../../core/plan.ts";
import type { TeamRequest } from "../../planning/plan-team.ts";
import { checkNameIsFree, createTeam, previewTeam } from "../../team/create.ts";
import { planUnderFreeName, withSandboxSettled } from "../../team/propose.ts";
import { confirm, hasTerminal } from "../../text/confirm.ts";
import { here, painter, printJson, widthOf } from "../../text/output.ts";
import { proposalText } from "../../text/proposal.ts";
import { type ConductFlags, conductAndReport } from "../conducting.ts";
import { EXIT } from "../exit.ts";

interface StartFlags extends ConductFlags, Omit<TeamRequest, "cwd" | "env"> {
  yes?: boolean;
  dryRun?: boolean;
}

export async function run(
  goal: string | undefined,
  flags: StartFlags & { addRole?: string[]; removeRole?: string[]; path?: string[] },
): Promise<number> {
  return start({ ...flags, goal, addRoles: flags.addRole, removeRoles: flags.removeRole, paths: flags.path });
}

export async function ask(role: string, goal: string, paths: string[], flags: StartFlags): Promise<number> {
  return start({ ...flags, goal, ask: role, paths: paths.length > 0 ? paths : undefined });
}

export async function debate(
  goal: string,
  flags: StartFlags & { option?: string[]; debaters?: number; position?: string[]; debaterAgent?: string[] },
): Promise<number> {
  const { option: options = [], debaters, position: positions, debaterAgent: agents } = flags;
  return start({ ...flags, goal, debate: { options, debaters, positions, agents } });
}

async function start(flags: StartFlags): Promise<number> {
  const request = { ...flags, ...here() };
  const { env } = request;
  const stream = flags.dryRun && !flags.json ? process.stdout : process.stderr;
  async function propose(wanted: TeamRequest): Promise<Plan> {
    const plan = await planUnderFreeName(wanted);
    const view = previewTeam(plan);
    if (!flags.dryRun) await checkNameIsFree(plan, env);
    stream.write(`${proposalText(view, painter(stream), widthOf(stream))}\n\n`);
    return plan;
  }
  const proposed = await propose(request);
  const asks = !flags.dryRun && !flags.yes && hasTerminal();
  const plan = asks
    ? await (await import("../../terminal/approve.ts")).approve(request, proposed, propose)
    : flags.yes && !flags.dryRun && proposed;
  if (!plan) {
    if (flags.json) printJson(previewTeam(proposed));
    if (flags.dryRun) return EXIT.ok;
    process.stderr.write(`Nothing was started.${asks ? "" : " Pass --yes to approve this proposal."}\n`);
    return asks ? EXIT.interrupted : EXIT.waiting;
  }
  // `--yes` does not agree to going without the sandbox.
  const folder = await createTeam(await withSandboxSettled(plan, hasTerminal() ? confirm : undefined), env);
  return conductAndReport(folder, flags);
}
