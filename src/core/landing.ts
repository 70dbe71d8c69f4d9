// The only code that moves a team branch: build the merge, check that exact tree, land it.

import type { Overlay } from "./change.ts";
import type { Rule } from "./events.ts";
import { FEEDBACK } from "./feedback.ts";
import { carriedBy, checksOf } from "./gates.ts";
import { type JobOf, type Outcomes, requestJob } from "./jobs.ts";
import { completeTask, sendBack, workerOf } from "./lifecycle.ts";
import { getLine, getTask } from "./lookup.ts";
import { USER } from "./member.ts";
import { branchOf } from "./plan.ts";
import { ask, hasQuestion } from "./questions.ts";
import type { Batch, Line, State } from "./state.ts";
import type { Task } from "./task.ts";
import { checksOn, type Evidence, failureIn, startTrial } from "./trials.ts";

export function* advanceLine(state: State, line: Line): Rule {
  const repo = line.repo.name;
  if (hasQuestion(state, (question) => question.repo === repo)) return;
  if (state.plan.branch && !line.publishing && line.published !== line.tip) {
    yield* requestJob(state, { kind: "publish", repo, from: line.published, to: line.tip });
  }
  if (line.job) return;
  if (line.batch) yield* checkBatch(state, line, line.batch);
  else {
    const tasks = nextBatch(state, line);
    if (tasks.length > 0) yield* requestJob(state, { kind: "build", repo, tip: line.tip, tasks });
  }
}

/** Everything that waits, or half of the suspects while a failure is being narrowed down. */
function nextBatch(state: State, { queue, suspects }: Line): string[] {
  const ready = queue.filter((id) => !mayChange(state, getTask(state, id)));
  const ids = suspects > 0 ? ready.slice(0, Math.max(1, suspects >> 1)) : ready;
  const alone = ids.findIndex((id) => replacesGates(getTask(state, id)));
  return alone < 0 ? ids : ids.slice(0, Math.max(1, alone));
}

/** Its member has had a correction since it reported, or is at work again. What it does next belongs to the task. */
function mayChange(state: State, task: Task): boolean {
  const worker = workerOf(state, task);
  return Boolean(worker?.turn || worker?.inbox.some(({ from }) => from === USER));
}

/** Its tests become the reference. It lands alone, so that no other task slips past the earlier versions with it. */
function replacesGates({ spec, attempt }: Task): boolean {
  return spec.merge !== undefined || attempt?.accepted["gate-change"] !== undefined;
}

export function* finishBuild(state: State, job: JobOf<"build">, built: Outcomes["build"]): Rule {
  const batch: Batch = { commits: [], tree: "", trials: {} };
  for (const [index, id] of job.tasks.entries()) {
    const result = built[index];
    if (result && "commit" in result) {
      batch.commits.push({ task: id, commit: result.commit });
      batch.tree = result.tree;
    } else if (result && batch.commits.length === 0) {
      // A conflict with a task that has yet to land may not be real, so that task waits for the next batch.
      yield* sendBack(state, getTask(state, id), FEEDBACK.conflict(result.conflicts), { rebase: true });
    }
  }
  if (batch.commits.length > 0) yield { type: "BatchBuilt", repo: job.repo, batch };
}

function* checkBatch(state: State, line: Line, batch: Batch): Rule {
  const repo = line.repo.name;
  const tasks = batch.commits.map(({ task }) => getTask(state, task));
  const unique = new Map(tasks.flatMap((task) => checksOf(state, task)).map((check) => [JSON.stringify(check), check]));
  const commit = batch.commits.at(-1)?.commit ?? line.tip;
  // Splitting a failed batch runs the checks again anyway.
  const trial = {
    repo,
    commit,
    tree: batch.tree,
    checks: checksOn(line, [...unique.values()]),
    rerun: tasks.length === 1,
  };
  const earlier: Overlay = tasks.some(replacesGates)
    ? {}
    : Object.assign({}, ...tasks.map(({ attempt }) => attempt?.earlier).reverse(), line.earlier);

  for (const name of Object.keys(earlier).length > 0 ? (["checks", "earlier"] as const) : (["checks"] as const)) {
    const overlay = name === "earlier" ? earlier : undefined;
    if (!batch.trials[name]) yield* startTrial(state, { ...trial, owner: { repo, name }, overlay });
    if (!batch.trials[name]) return;
    const failure = failureIn(batch.trials[name]);
    if (failure) return yield* refuseBatch(state, line, tasks, name, failure);
  }
  if (tasks.some((task) => mayChange(state, task)))
    return yield { type: "BatchDropped", repo, suspects: line.suspects };
  const heldIn = (task: Task): string[] => (task.attempt?.snapshot ? carriedBy(state, task).map(({ id }) => id) : []);
  const carried = Object.fromEntries(tasks.map((task) => [task.id, heldIn(task)]));
  yield { type: "BatchLanded", repo, checks: batch.trials.checks ?? [], earlier, carried };
  for (const task of tasks) yield* completeTask(state, task);
}

function* refuseBatch(state: State, line: Line, tasks: Task[], name: "checks" | "earlier", failure: Evidence): Rule {
  const [task] = tasks;
  yield { type: "BatchDropped", repo: line.repo.name, suspects: tasks.length > 1 ? tasks.length : 0 };
  if (!task || tasks.length > 1) return;
  if (name === "earlier") {
    yield { type: "TaskMoved", task: task.id, stage: "gates" };
    return yield { type: "TrialEnded", owner: { task: task.id, name }, results: [failure] };
  }
  const behind = task.from !== line.tip;
  yield* sendBack(state, task, FEEDBACK.check(failure, behind && task.from !== undefined), { rebase: behind });
}

export function* finishPublish(state: State, job: JobOf<"publish">, { at }: Outcomes["publish"]): Rule {
  const { repo } = job;
  if (at === job.to) return yield { type: "BranchPublished", repo, commit: job.to };
  const branch = branchOf(state.plan.team);
  const text =
    `Something other than the team has ${at ? `moved ${branch} to ${at.slice(0, 12)}` : `deleted ${branch}`}, so it was left alone. ` +
    `The team's work is safe at ${getLine(state, repo).tip.slice(0, 12)}. Rename that branch (git branch -m ${branch} <another name>) and resume: the team then makes its own again.`;
  yield* ask(state, { kind: "fault", repo, to: USER, text });
}
