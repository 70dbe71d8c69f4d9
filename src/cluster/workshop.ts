import type { JobOf } from "../core/jobs.ts";
import type { Outcome } from "../core/outcomes.ts";
import { maskOutcome, type Work } from "../executor/executor.ts";
import { localExecutor } from "../executor/local.ts";
import type { Machine } from "../executor/machine.ts";
import { redactSecrets } from "../workspace/environment.ts";
import type { Dialled } from "./connection.ts";
import { Courier } from "./courier.ts";
import { type Ending, needsOf, type ToWorker } from "./protocol.ts";
import { openRelay } from "./relay.ts";

const SAVE_EVERY_MS = 5000;
const ignore = (): void => {};

/** A team's work on a worker: the local executor, with commits fetched before each job and sent after it. */
export interface Workshop {
  run(job: Work, signal: AbortSignal): Promise<Ending>;
  /** No job may be running. Gives the members that had to be forced. */
  close(): Promise<string[]>;
}

interface Playing {
  job: JobOf<"turn">;
  /** Set once the workspace holds this turn's files. */
  timer?: NodeJS.Timeout;
  /** Gives the last commit that the conductor has. */
  saving: Promise<string>;
}

export async function openWorkshop(machine: Machine, connection: Dialled): Promise<Workshop> {
  const { link } = connection;
  const redact = redactSecrets(machine.userEnv);
  const couriers = new Map<string, Courier>();
  const courier = (repo: string): Courier => {
    const known = couriers.get(repo) ?? new Courier(machine.site(repo).store, repo, connection);
    couriers.set(repo, known);
    return known;
  };
  const fetch = (repo: string, commits: string[]): Promise<void> => courier(repo).fetch(commits);
  /** By member, who has one job at a time. */
  const turns = new Map<string, Playing>();
  /** The members for whom a hint is still the last word. */
  const expected = new Set<string>();

  async function save(playing: Playing | undefined): Promise<void> {
    if (!playing?.timer) return;
    const { id, member, placement } = playing.job;
    const before = playing.saving;
    const saving = before.then(async (sent) => {
      const commit = (await machine.site(placement.repo).save(member)) ?? placement.head;
      if (commit === sent) return sent;
      await courier(placement.repo).send(commit, [placement.head, sent]);
      await link.ask("saved", id, commit);
      return commit;
    });
    playing.saving = saving.catch(() => before);
    await saving;
  }

  const host = await openRelay({
    link,
    dir: machine.dir,
    redact,
    onTurn(id) {
      const playing = turns.values().find(({ job }) => job.id === id);
      // A save that fails, as when a file vanishes under it, is made up for by the next.
      const later = (): void =>
        void save(playing)
          .catch(() => {})
          .then(() => playing?.timer?.refresh());
      if (playing) playing.timer = setTimeout(later, SAVE_EVERY_MS);
    },
    beforeReport: (member) => save(turns.get(member)),
  });
  const executor = localExecutor(machine, host);
  link.serve({
    fetch,
    async expect(member, placement) {
      expected.add(member);
      await fetch(...needsOf({ placement }));
      if (expected.delete(member)) executor.expect(member, placement);
    },
    rest(member, gone) {
      expected.delete(member);
      executor.rest(member, gone);
    },
    async warm(repo, commit, count) {
      await fetch(repo, [commit]);
      executor.warm(repo, commit, count);
    },
  } satisfies Partial<ToWorker>);

  async function play(job: JobOf<"turn">, signal: AbortSignal): Promise<Outcome> {
    const playing: Playing = { job, saving: Promise.resolve(job.placement.files ?? job.placement.head) };
    turns.set(job.member, playing);
    try {
      return await executor.run(job, signal);
    } finally {
      clearTimeout(playing.timer);
      const last = save(playing);
      playing.timer = undefined;
      turns.delete(job.member);
      await last;
    }
  }

  async function carryOut(job: Work, signal: AbortSignal): Promise<Outcome> {
    const [repo, commits] = needsOf(job);
    if (job.kind !== "check") expected.delete(job.member);
    await fetch(repo, commits);
    const outcome = await (job.kind === "turn" ? play(job, signal) : executor.run(job, signal));
    if ("patch" in outcome) await courier(repo).send(outcome.commit, commits);
    return outcome;
  }

  return {
    async run(job, signal) {
      const ending = await carryOut(job, signal).then(
        (outcome) => ({ outcome: maskOutcome(outcome, redact) }),
        (error: Error) => ({ error: redact(error.message) }),
      );
      return signal.aborted ? "abandoned" : ending;
    },
    close() {
      link.serve({ fetch: ignore, expect: ignore, rest: ignore, warm: ignore });
      expected.clear();
      return executor.close().finally(host.close);
    },
  };
}
