// The jobs that work on commits alone. They always run beside the conductor, which holds the team's store.
import { setTimeout as sleep } from "node:timers/promises";
import { commitMessage } from "../core/commit-message.ts";
import { carriedBy } from "../core/gates.ts";
import type { JobOf } from "../core/jobs.ts";
import { getTask } from "../core/lookup.ts";
import type { Outcome } from "../core/outcomes.ts";
import type { State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { recordsOf } from "../records/records.ts";
import type { Landing, Site } from "../workspace/site.ts";

/** Long enough to place the next member, and too short for a person or a program to see the branch lag. */
const HEAD_START_MS = 15;

export async function runRepositoryJob(
  state: State,
  site: Site,
  job: JobOf<"rebase" | "build" | "publish">,
  signal: AbortSignal,
): Promise<Outcome> {
  switch (job.kind) {
    case "rebase":
      return site.rebase(job.tip, job.staged, job.work);
    case "build": {
      const landings = job.tasks.map((id) => landingOf(state, getTask(state, id)));
      for (const { merges } of landings) if (merges) await site.fetch(merges);
      return site.build(job.tip, landings, signal);
    }
    case "publish":
      // No member waits for the branch, so turns start first. A team that is being stopped publishes at once.
      if (state.working.size > 0) await sleep(HEAD_START_MS, undefined, { signal }).catch(() => {});
      return { at: await site.publish(job.from, job.to) };
  }
}

function landingOf(state: State, task: Task): Landing {
  const recording = [...carriedBy(state, task), task].filter(({ spec }) => spec.records?.length);
  return {
    commit: task.work,
    message: commitMessage(state, task),
    merges: task.spec.merge,
    amend: recording.length > 0 ? (read) => recordsOf(state, recording, read) : undefined,
  };
}
