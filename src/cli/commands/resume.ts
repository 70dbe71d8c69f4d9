import { findTeam, type TeamFolder } from "../../team/folders.ts";
import { isLocked } from "../../team/lock.ts";
import { operate } from "../../team/operate.ts";
import { readTeam } from "../../team/read.ts";
import { retryTasks } from "../../team/retry.ts";
import { here, print, printJson } from "../../text/output.ts";
import { type ConductFlags, conductAndReport } from "../conducting.ts";
import { EXIT } from "../exit.ts";

interface ResumeFlags extends ConductFlags {
  budget?: number;
  maxAgents?: number;
}

export async function resume(team: string | undefined, flags: ResumeFlags): Promise<number> {
  const folder = findTeam(here(), team);
  const changed = await changeLimits(folder, flags);
  return changed ? goOn(folder, flags) : conductAndReport(folder, flags);
}

export async function retry(
  team: string | undefined,
  task: string | undefined,
  guidance: string | undefined,
  flags: ResumeFlags,
): Promise<number> {
  const folder = findTeam(here(), team);
  await retryTasks(folder, task, guidance);
  await changeLimits(folder, flags);
  return goOn(folder, flags);
}

async function changeLimits(folder: TeamFolder, { budget: usd, maxAgents: agents }: ResumeFlags): Promise<boolean> {
  if (usd === undefined && agents === undefined) return false;
  await operate(folder, "set_limits", JSON.parse(JSON.stringify({ usd, agents })));
  return true;
}

/** After a change that a running team takes up by itself. */
export async function goOn(folder: TeamFolder, flags: ConductFlags): Promise<number> {
  if (!isLocked(folder)) return conductAndReport(folder, flags);
  if (flags.json) printJson(readTeam(folder));
  else print("The team is running, and has taken that up.");
  return EXIT.ok;
}
