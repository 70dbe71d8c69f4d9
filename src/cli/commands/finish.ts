import { describeFailure } from "../../core/feedback.ts";
import { holds } from "../../core/trials.ts";
import { deleteTeam } from "../../team/delete.ts";
import { findTeam } from "../../team/folders.ts";
import { mergeTeam, queueSync, syncToHandOver } from "../../team/merge.ts";
import { readTeam } from "../../team/read.ts";
import { verifyTeam } from "../../team/verify.ts";
import { confirm, hasTerminal } from "../../text/confirm.ts";
import { here, indent, print, printJson } from "../../text/output.ts";
import { duration } from "../../views/words.ts";
import { conductHere, report } from "../conducting.ts";
import { EXIT } from "../exit.ts";
import { goOn } from "./resume.ts";

export async function verify(team: string | undefined, flags: { json?: boolean }): Promise<number> {
  const repos = await verifyTeam(findTeam(here(), team), process.env);
  const failed = repos.some(({ verdict }) => verdict === "failed");
  if (flags.json)
    printJson({
      verdict: failed ? "failed" : repos.every(({ verdict }) => verdict === "passed") ? "passed" : "unchecked",
      repos,
    });
  for (const { repo, commit, problem, checks, verdict } of flags.json ? [] : repos) {
    if (repos.length > 1) print(`${repo}:`);
    for (const check of checks) {
      print(
        holds(check)
          ? `${check.name} ${check.verdict} (${check.command}, ${duration(check.ms / 1000)})`
          : `${describeFailure(check)}:\n${indent(check.output.trim())}`,
      );
    }
    const covered = `The receipt covers every commit up to ${commit?.slice(0, 7)}.`;
    print(
      problem ??
        (verdict === "unchecked"
          ? `Unchecked: the team has no checks. ${covered}`
          : verdict === "passed"
            ? `Verified. ${covered}`
            : "Not verified."),
    );
  }
  return failed ? EXIT.failed : EXIT.ok;
}

export async function sync(team: string | undefined, flags: { from?: string; json?: boolean }): Promise<number> {
  const folder = findTeam(here(), team);
  if (await queueSync(folder, flags.from)) return goOn(folder, flags);
  if (flags.json) printJson(readTeam(folder));
  else print("The team branch already has every commit of its base.");
  return EXIT.ok;
}

export async function merge(team: string | undefined, flags: { partial?: boolean }): Promise<number> {
  const folder = findTeam(here(), team);
  const unsynced = await syncToHandOver(folder, flags.partial, () => conductHere(folder, {}));
  if (unsynced) return report(unsynced, {}) || EXIT.failed;
  const branches = await mergeTeam(folder, process.env);
  print(
    `${[...new Set(branches)].join(", ")} now has the team's work. To clear the team away: ropeteam delete ${readTeam(folder).team}`,
  );
  return EXIT.ok;
}

export async function remove(team: string, flags: { keepBranch?: boolean; yes?: boolean }): Promise<number> {
  const folder = findTeam(here(), team);
  if (hasTerminal() && !flags.yes && !(await confirm(`Delete team ${team}, with any work that has not been merged?`)))
    return EXIT.interrupted;
  print([`Deleted team ${team}.`, ...(await deleteTeam(folder, flags))].join("\n"));
  return EXIT.ok;
}
