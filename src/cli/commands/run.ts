import type { Plan } from "../../core/plan.ts";
import { decisionRecord } from "../../formats/notes/decision-record.ts";
import type { TeamRequest } from "../../planning/plan-team.ts";
import { decisionOf } from "../../records/facts.ts";
import { checkNameIsFree, createTeam, previewTeam } from "../../team/create.ts";
import type { TeamFolder } from "../../team/folders.ts";
import { planUnderFreeName, withSandboxSettled } from "../../team/propose.ts";
import { readState } from "../../team/read.ts";
import { type ConductFlags, conductAndReport } from "../conducting.ts";
import { confirm, hasTerminal } from "../confirm.ts";
import { EXIT } from "../exit.ts";
import { here, painter, print, printJson, widthOf } from "../output.ts";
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
  if (state && held) print(decisionRecord(decisionOf(state, held)));
  return code;
}

async function start(flags: StartFlags): Promise<{ code: number; folder?: TeamFolder }> {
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
    if (flags.dryRun) return { code: EXIT.ok };
    process.stderr.write(`Nothing was started.${asks ? "" : " Pass --yes to approve this proposal."}\n`);
    return { code: asks ? EXIT.interrupted : EXIT.waiting };
  }
  // `--yes` does not agree to going without the sandbox.
  const folder = await createTeam(await withSandboxSettled(plan, hasTerminal() ? confirm : undefined), env);
  return { code: await conductAndReport(folder, flags), folder };
}
