import type { Placement } from "../core/change.ts";
import type { JobOf } from "../core/jobs.ts";
import type { Outcome } from "../core/outcomes.ts";
import { maskOutcome, type Work } from "../executor/executor.ts";
import { localExecutor } from "../executor/local.ts";
import type { Machine } from "../executor/machine.ts";
import { redactSecrets } from "../workspace/environment.ts";
import type { Dialled } from "./connection.ts";
import { Courier } from "./courier.ts";
import type { Ending, ToWorker } from "./protocol.ts";
import { openRelay } from "./relay.ts";

const SAVE_EVERY_MS = 5000;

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
    async expect(member, placement) {
      expected.add(member);
      await courier(placement.repo).fetch(commitsOf(placement));
      if (expected.delete(member) && !closed) executor.expect(member, placement);
    },
    rest(member, gone) {
      expected.delete(member);
      executor.rest(member, gone);
    },
    async warm(repo, commit, count) {
      await courier(repo).fetch([commit]);
      executor.warm(repo, commit, count);
    },
  } satisfies Partial<ToWorker>);
  let closed = false;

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
    if (job.kind === "check") {
      const { repo, commit, overlay = {} } = job.trial;
      await courier(repo).fetch([commit, ...Object.values(overlay)]);
      return executor.run(job, signal);
    }
    const { placement } = job;
    expected.delete(job.member);
    await courier(placement.repo).fetch(commitsOf(placement));
    if (job.kind === "turn") return play(job, signal);
    const snapshot = await executor.run(job, signal);
    if ("patch" in snapshot) await courier(placement.repo).send(snapshot.commit, commitsOf(placement));
    return snapshot;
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
      closed = true;
      return executor.close().finally(host.close);
    },
  };
}

function commitsOf({ head, files }: Placement): string[] {
  return files ? [head, files] : [head];
}
