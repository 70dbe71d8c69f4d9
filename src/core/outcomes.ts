import type { Rule } from "./events.ts";
import { makeAttempt } from "./gates.ts";
import type { Job, Outcomes } from "./jobs.ts";
import { finishBuild, finishPublish } from "./landing.ts";
import { getTask } from "./lookup.ts";
import { USER } from "./member.ts";
import { ask } from "./questions.ts";
import type { State } from "./state.ts";
import { finishRebase } from "./tasks.ts";
import { finishCheck } from "./trials.ts";
import { finishTurn } from "./turns.ts";

export type Outcome = Outcomes[Job["kind"]];

/** The outcome of a job that is no longer wanted changes nothing, however late or often it comes. */
export function* finishJob(state: State, id: string, outcome: Outcome): Rule {
  const job = state.jobs.get(id);
  if (!job) return;
  yield { type: "JobEnded", job: id, cancelled: false };
  switch (job.kind) {
    case "turn":
      return yield* finishTurn(state, job, outcome as Outcomes["turn"]);
    case "check":
      return yield* finishCheck(state, job, outcome as Outcomes["check"]);
    case "rebase":
      return yield* finishRebase(state, job, outcome as Outcomes["rebase"]);
    case "build":
      return yield* finishBuild(state, job, outcome as Outcomes["build"]);
    case "publish":
      return yield* finishPublish(state, job, outcome as Outcomes["publish"]);
    case "snapshot": {
      const snapshot = outcome as Outcomes["snapshot"];
      if (getTask(state, job.task).handOverFrom)
        return yield { type: "WorkSaved", task: job.task, commit: snapshot.commit };
      return yield* makeAttempt(state, getTask(state, job.task), snapshot);
    }
  }
}

/** The job could not be carried out at all, as on a full disk. That is no member's failure, so its owner waits. */
export function* failJob(state: State, id: string, error: string): Rule {
  const job = state.jobs.get(id);
  if (!job) return;
  if (job.kind === "turn") return yield* finishJob(state, id, { kind: "start-failed", error });
  yield { type: "JobEnded", job: id, cancelled: false };
  const owner = job.kind === "check" ? job.trial.owner : job;
  const where = "task" in owner ? { task: owner.task } : { repo: owner.repo };
  const text = `A ${job.kind} step${where.task ? ` of task ${where.task}` : ""} could not be carried out: ${error}\nNo work is lost. Fix the cause, then resume or answer "retry".`;
  yield* ask(state, { kind: "fault", ...where, to: USER, text });
}
