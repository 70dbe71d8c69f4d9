import type { OpenSeat } from "../agents/seats.ts";
import type { UserOperations } from "../conductor/operations.ts";
import type { Step } from "../core/events.ts";
import { getMember } from "../core/lookup.ts";
import { usersQuestions } from "../core/questions.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import type { Env } from "../env.ts";
import { statusNote } from "../formats/notes/status-note.ts";
import { statusOf } from "../records/facts.ts";
import { changesOf } from "../team/changes.ts";
import { conductTeam } from "../team/conduct.ts";
import { deleteTeam } from "../team/delete.ts";
import { detachTeam } from "../team/detach.ts";
import { saveDraftedRoles } from "../team/drafted-roles.ts";
import type { TeamFolder } from "../team/folders.ts";
import { isLocked } from "../team/lock.ts";
import { mergeTeam, queueSync, syncToHandOver } from "../team/merge.ts";
import { leaveSeat, operate, stopTeam, takeSeat } from "../team/operate.ts";
import { openPullRequests } from "../team/pull-request.ts";
import { readState, readTeam } from "../team/read.ts";
import { retryTasks } from "../team/retry.ts";
import { listSavedWork, type SavedWork } from "../team/saved.ts";
import { readTranscript, type TranscriptEntry } from "../team/transcripts.ts";
import { type Verification, verifyTeam } from "../team/verify.ts";
import { type Progress, progressOf } from "../views/progress.ts";
import { receiptOf } from "../views/receipt.ts";
import { type TeamView, viewOf } from "../views/team.ts";

export interface RunOptions {
  /** Run in a process of its own, which outlives this one. Default: in this process. */
  detach?: boolean;
}

/** Something that happened. `at` is in milliseconds since 1970. The text may hold an agent's words, unescaped. */
export type LogEntry = Progress & { at: number };

/** A team, whichever process runs it. It acts with the user's authority. */
export class Team {
  readonly #folder: TeamFolder;
  readonly #env: Env;
  /** Its last run in this process. */
  #run?: Promise<unknown>;

  constructor(folder: TeamFolder, env: Env) {
    this.#folder = folder;
    this.#env = env;
  }

  /** How it stands now: what `ropeteam status --json` prints. */
  view(): TeamView {
    return readTeam(this.#folder);
  }

  /** As Markdown. */
  receipt(): string {
    return receiptOf(this.view());
  }

  /** As Markdown. */
  statusNote(): string {
    return statusNote(statusOf(readState(this.#folder)));
  }

  log(): LogEntry[] {
    const entries: LogEntry[] = [];
    readState(this.#folder, logInto(entries));
    return entries;
  }

  /** A member's conversation, or its last 2 MB. */
  async transcript(member: string): Promise<TranscriptEntry[]> {
    return (await readTranscript(this.#folder, getMember(readState(this.#folder), member).name)).entries;
  }

  /** Gives the view with what is new in the log: at first all of it, then after each change, until the team rests. */
  async *follow({ signal }: { signal?: AbortSignal } = {}): AsyncGenerator<{ view: TeamView; news: LogEntry[] }> {
    const entries: LogEntry[] = [];
    for await (const { state, conducted } of changesOf(this.#folder, { signal, onStep: logInto(entries) })) {
      yield { view: viewOf(state, conducted), news: entries.splice(0) };
      if (!conducted) break;
    }
    await this.#run;
  }

  /** Resolves when the team has come to rest, or has a question for the user unless `questions` is false. */
  async wait({ questions = true, signal }: { questions?: boolean; signal?: AbortSignal } = {}): Promise<TeamView> {
    for await (const { state, conducted } of changesOf(this.#folder, { signal })) {
      if (!conducted) break;
      if (questions && usersQuestions(state).length > 0) return viewOf(state, true);
    }
    await this.#run;
    return this.view();
  }

  /** Carries out one of the user's operations, whether or not the team is running, and gives its reply. */
  call<Name extends keyof UserOperations>(operation: Name, input: UserOperations[Name]): Promise<string> {
    return operate(this.#folder, operation, JSON.parse(JSON.stringify(input ?? {})));
  }

  /** Goes on with a team that is at rest, and resolves once it runs. It then stays up for the user's answers. */
  async resume({ detach }: RunOptions = {}): Promise<void> {
    if (isLocked(this.#folder)) return;
    this.#run = undefined;
    if (detach) return detachTeam(this.#folder, this.#env);
    await new Promise((resolve, reject) => {
      this.#run = conductTeam(this.#folder, { env: this.#env, wait: true, onStart: resolve });
      this.#run.then(resolve, reject);
    });
  }

  /** Reopens the task, or every failed one, and resumes. */
  async retry({ task, guidance, detach }: { task?: string; guidance?: string } & RunOptions = {}): Promise<void> {
    await retryTasks(this.#folder, task, guidance);
    await this.resume({ detach });
  }

  /** Resolves once every member has stopped. The team can be resumed. */
  async stop(): Promise<void> {
    await stopTeam(this.#folder);
  }

  /** Waits for a turn of a member whose agent is `seat`. Nothing if the team has ended. */
  seat(member?: string): Promise<OpenSeat | undefined> {
    return takeSeat(this.#folder, member);
  }

  /** Ends that turn without a report. */
  leaveSeat(member: string): Promise<void> {
    return leaveSeat(this.#folder, member);
  }

  /** Runs the checks again on a clean copy of the branch. There is one result for each repository. */
  verify(): Promise<Verification[]> {
    return verifyTeam(this.#folder, this.#env);
  }

  /** Queues the base branch's newer commits for landing, and resumes. False if there are none. */
  async sync({ from, detach }: { from?: string } & RunOptions = {}): Promise<boolean> {
    const queued = await queueSync(this.#folder, from);
    if (queued) await this.resume({ detach });
    return queued;
  }

  /** Syncs, then fast-forwards the user's branch to the team's. Gives the branches that moved. */
  async merge({ partial }: { partial?: boolean } = {}): Promise<string[]> {
    await this.#syncToHandOver(partial);
    return mergeTeam(this.#folder, this.#env);
  }

  /** Syncs, pushes the team branch, and opens or updates its pull request. Gives its address, one for each repository. */
  async pr({ partial, draft }: { partial?: boolean; draft?: boolean } = {}): Promise<string[]> {
    await this.#syncToHandOver(partial);
    return (await openPullRequests(this.#folder, this.#env, { draft })).map(({ url }) => url);
  }

  /** Writes the roles that the team drafted as agent files, and gives their paths. */
  saveRoles(): string[] {
    return saveDraftedRoles(this.#folder);
  }

  /** What its members left, landed or not, for each repository. */
  saved(): Promise<SavedWork[]> {
    return listSavedWork(this.#folder, this.#env);
  }

  /** Removes its record, workspaces and branch. Gives notes on what was kept or can be brought back. */
  delete(options: { keepBranch?: boolean } = {}): Promise<string[]> {
    return deleteTeam(this.#folder, options);
  }

  async #syncToHandOver(partial: boolean | undefined): Promise<void> {
    const unsynced = await syncToHandOver(this.#folder, partial, () => conductTeam(this.#folder, { env: this.#env }));
    if (unsynced)
      refuse(
        `The base branch's newer commits did not land: team ${unsynced.team} is ${unsynced.status}. See its view.`,
      );
  }
}

function logInto(entries: LogEntry[]): (step: Step, state: State) => void {
  return ({ at, events }, state) => {
    for (const progress of events.flatMap((event) => progressOf(event, state) ?? [])) entries.push({ ...progress, at });
  };
}
