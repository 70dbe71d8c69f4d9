import { holdsCondition } from "./conditions.ts";
import { offerDuty } from "./dispatch.ts";
import type { Rule } from "./events.ts";
import { carriedBy, passGates, takeSnapshot } from "./gates.ts";
import { advanceGroup, carriedOn } from "./groups.ts";
import { type JobOf, type Outcomes, requestJob } from "./jobs.ts";
import { skipTask } from "./lifecycle.ts";
import { getTask, lineOf, parentOf } from "./lookup.ts";
import { USER } from "./member.ts";
import { branchOf } from "./plan.ts";
import { ask, hasQuestion } from "./questions.ts";
import { isDocument } from "./scope.ts";
import type { State } from "./state.ts";
import { isGroup, type Stage, type Task } from "./task.ts";
import { upstreamOf } from "./upstream.ts";

/** Moves the task on by one stage, if nothing holds it. It is called again after every event about the task. */
export function* advanceTask(state: State, task: Task): Rule {
  if (task.status !== "pending" && task.status !== "in_progress") return;
  if (task.job || task.unfinishedDependencies > 0 || !lineOf(state, task).open) return;
  if (hasQuestion(state, (question) => question.task === task.id && question.member === undefined)) return;
  switch (task.stage) {
    case undefined:
      return yield* unblock(state, task);
    case "preparing":
      if (task.handOverFrom) yield* takeSnapshot(state, task);
      else if (task.duty === "taken") yield* place(state, task);
      else if (!task.duty) yield* offerDuty(state, { task: task.id });
      return;
    case "submitted":
      return yield* takeSnapshot(state, task);
    case "gates":
      if (task.attempt) yield* passGates(state, task, task.attempt);
      return;
    case "parent":
      return yield* advanceGroup(state, task);
    case "asking":
      return void (yield* ask(state, { kind: "gate", task: task.id, to: USER, text: gateQuestion(state, task) }));
  }
}

function* unblock(state: State, task: Task): Rule {
  const { spec } = task;
  const inherited = parentOf(state, task)?.carries ?? [];
  const carries = [...new Set([...inherited, ...carriedOn(state, spec.after)])];
  yield { type: "TaskUnblocked", task: task.id, stage: firstStage(task), carries };
  if (task.skip) yield* skipTask(state, task, task.skip);
  else if (spec.when && !holdsCondition(state, spec.when)) yield* skipTask(state, task, spec.otherwise ?? "Not needed");
  else if (spec.ask === "feedback" && !state.plan.feedback) yield* skipTask(state, task, "Feedback is off");
}

function firstStage({ spec }: Task): Stage {
  if (spec.ask) return "asking";
  if (isGroup(spec)) return "parent";
  return spec.role === undefined || spec.onDemand || spec.merge ? "submitted" : "preparing";
}

/** Commands that show the documents which the task has landed. */
function howToRead(state: State, task: Task): string[] {
  const { name } = lineOf(state, task).repo;
  const changes = (task.landed && task.attempt?.snapshot?.changes) || [];
  return changes
    .filter(({ path, kind }) => isDocument(path) && kind !== "deleted")
    .slice(0, 5)
    .map(({ path }) => `Read it: git ${name === "." ? "" : `-C ${name} `}show ${branchOf(state.plan.team)}:${path}`);
}

function gateQuestion(state: State, task: Task): string {
  const reported = upstreamOf(state, task).filter(({ report }) => report);
  const fields = (task.spec.show ?? []).flatMap((field) =>
    reported.flatMap(({ result }) =>
      result?.[field] ? `${field}:\n${[result[field]].flat().join("\n").replace(/^/gm, "    ")}` : [],
    ),
  );
  const results = [
    ...reported.map((each) => [`${each.id}: ${each.report?.summary}`, ...howToRead(state, each)].join("\n")),
    ...fields,
  ];
  return [task.spec.do, ...results].join("\n\n");
}

/** Gives the task's member the team branch, with any held work and the task's own earlier work merged in. */
export function* place(state: State, task: Task): Rule {
  const { repo, tip } = lineOf(state, task);
  const staged = carriedBy(state, task).flatMap(({ work }) => work ?? []);
  const request = { kind: "rebase", task: task.id, repo: repo.name, tip, staged, work: task.work } as const;
  if (staged.length > 0 || task.work) yield* requestJob(state, request);
  else yield* finishRebase(state, request, { head: tip, conflicts: [] });
}

export function* finishRebase(state: State, job: Omit<JobOf<"rebase">, "id">, outcome: Outcomes["rebase"]): Rule {
  const { head, files, conflicts } = outcome;
  const placement = { id: `placement-${state.seq}`, repo: job.repo, head, files };
  yield { type: "TaskPlaced", task: getTask(state, job.task).id, placement, from: job.tip, conflicts };
}
