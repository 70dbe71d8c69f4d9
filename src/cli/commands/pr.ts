import { setTimeout as sleep } from "node:timers/promises";
import { refuse } from "../../core/refusal.ts";
import { findTeam, type TeamFolder } from "../../team/folders.ts";
import { type FollowUp, isFollowUp, PullRequestReader } from "../../team/follow-ups.ts";
import { GitHubRefusal } from "../../team/github.ts";
import { syncToHandOver } from "../../team/merge.ts";
import { operate } from "../../team/operate.ts";
import { openPullRequests, type PullRequest } from "../../team/pull-request.ts";
import { readState, readTeam } from "../../team/read.ts";
import { here, print } from "../../text/output.ts";
import type { TeamView } from "../../views/team.ts";
import { conductHere, report } from "../conducting.ts";
import { EXIT } from "../exit.ts";

/** Looks in a row that may fail, as when the network drops. */
const FAILED_LOOKS = 10;
const DAY_SECONDS = 86_400;

interface Flags {
  watch?: boolean;
  draft?: boolean;
  partial?: boolean;
  interval?: number;
}

export async function pr(team: string | undefined, flags: Flags): Promise<number> {
  const { interval = 30 } = flags;
  if (!(interval > 0 && interval <= DAY_SECONDS))
    refuse(`--interval must be seconds above 0, and at most ${DAY_SECONDS}.`);
  const folder = findTeam(here(), team);
  for (;;) {
    const stuck =
      (flags.watch && (await finishFollowUps(folder))) ||
      (await syncToHandOver(folder, flags.partial, () => conductHere(folder, {})));
    if (stuck) return report(stuck, {}) || EXIT.failed;
    const pulls = await openPullRequests(folder, process.env, flags);
    for (const { created, url } of pulls) print(`${created ? "Opened" : "Updated"} ${url}`);
    if (!flags.watch) return EXIT.ok;
    const followUps = await nextFollowUps(folder, pulls, interval);
    if (!followUps) {
      print("The pull request is no longer open.");
      return EXIT.ok;
    }
    for (const followUp of followUps) await operate(folder, "follow_up", followUp);
  }
}

/** Also takes up those that an earlier watch left. Gives the team's view if one did not land. */
async function finishFollowUps(folder: TeamFolder): Promise<TeamView | undefined> {
  const isUnfinished = ({ tasks }: TeamView): boolean =>
    tasks.some(({ id, status }) => isFollowUp(id) && status !== "completed" && status !== "skipped");
  const before = readTeam(folder);
  // It may have been killed after the last of them landed.
  const cutShort = before.status === "stopped" && before.tasks.some(({ id }) => isFollowUp(id));
  if (!isUnfinished(before) && !cutShort) return undefined;
  const view = await conductHere(folder, {});
  return isUnfinished(view) ? view : undefined;
}

/** Waits for work. Gives nothing once no pull request is open. */
async function nextFollowUps(
  folder: TeamFolder,
  pulls: PullRequest[],
  seconds: number,
): Promise<FollowUp[] | undefined> {
  print("Watching for failed CI and review comments. Ctrl+C stops; the same command goes on from here.");
  const readers = pulls.map((pull) => new PullRequestReader(pull, print));
  for (let failed = 0; ; await sleep(seconds * 1000)) {
    try {
      const state = readState(folder);
      const open = (await Promise.all(readers.map((reader) => reader.read(state)))).filter(
        (each) => each !== undefined,
      );
      if (open.length === 0) return undefined;
      if (open.flat().length > 0) return open.flat();
      failed = 0;
    } catch (error) {
      if (!(error instanceof GitHubRefusal) || ++failed >= FAILED_LOOKS) throw error;
      print(`${error.message}\nTrying again.`);
    }
  }
}
