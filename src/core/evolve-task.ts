import type { Event, TaskEvent } from "./events.ts";
import { append, rankTasks } from "./graph.ts";
import { findMember, getMember, getTask, lineOf, parentOf } from "./lookup.ts";
import { scopeRoots } from "./patterns.ts";
import { noSpend } from "./spend.ts";
import type { State } from "./state.ts";
import { type Feedback, isFinished, isRescue, type Stage, type Task, type TaskStatus } from "./task.ts";

export function evolveTask(state: State, event: Event): void {
  if (event.type === "TasksAdded") addTasks(state, event);
  if (event.type === "QuestionClosed" && event.decision?.task !== undefined && isRescue(event.decision.kind)) {
    getTask(state, event.decision.task).rescues++;
  }
  if (!("task" in event)) return;
  const task = getTask(state, event.task);
  switch (event.type) {
    case "TaskUnblocked":
      task.carries = event.carries;
      setStage(state, task, event.stage);
      return;
    case "TaskAssigned":
      assign(state, task, event.member);
      return;
    case "TaskNoted":
      task.notes.push({ by: event.by, text: event.text });
      return;
    case "BrowserUsed":
      task.sightings.push({ ...event.sight, member: event.by, attempt: task.attempts });
      return;
    case "RoundBegan":
      task.round++;
      return;
    case "TaskPlaced":
      task.placement = event.placement;
      task.from = event.from;
      task.granted.push(...event.conflicts);
      for (const { path, content } of task.attempt?.snapshot?.changes ?? []) {
        if (event.conflicts.includes(path)) task.contested[path] = content;
      }
      if (task.spec.merge) task.merged ??= event.placement.files;
      setStage(state, task, "working");
      return;
    case "ScopeWidened":
      task.granted.push(...event.paths);
      return;
    case "PlanApproved":
      task.approvedPlan = event.plan;
      setStage(state, task, "preparing");
      return;
    case "TaskSubmitted":
      task.report = event.report;
      task.result = event.report?.result;
      task.feedback = undefined;
      setStage(state, task, "submitted");
      return;
    case "AttemptMade":
      makeAttempt(task, event);
      setStage(state, task, "gates");
      return;
    case "SkipRequested":
      task.skip = event.reason;
      return;
    case "HandOverBegan":
      task.handOverFrom = task.member;
      return;
    case "WorkSaved":
      task.handOverFrom = undefined;
      task.work = event.commit;
      setStage(state, task, "preparing");
      return;
    case "TaskMoved":
      setStage(state, task, event.stage);
      return;
    case "TaskReviewed":
      task.findings = [...task.findings.filter(({ reviewer }) => reviewer !== event.role), ...event.findings];
      if (task.attempt)
        task.attempt.reviews[event.role] = { approved: event.approved, summary: event.summary, attempt: task.attempts };
      return;
    case "FindingsDeferred":
      task.findings = task.findings.map((each) => (each.status === "open" ? { ...each, status: "deferred" } : each));
      for (const review of Object.values(task.attempt?.reviews ?? {})) {
        if (review !== "requested") review.approved = true;
      }
      return;
    case "WaiverAccepted":
      if (task.attempt) task.attempt.accepted[event.waiver] = event.by;
      return;
    case "OpenQuestionsAnswered":
      if (task.attempt) task.attempt.questionsAnswered = true;
      return;
    case "TaskSentBack":
      setBack(task, event.feedback);
      if (event.owesTest !== undefined) task.faulty = event.owesTest ? task.attempt?.snapshot : undefined;
      setStage(state, task, event.stage);
      return;
    case "TaskCompleted":
      task.outcome = event.outcome;
      task.result = event.result ?? task.result;
      task.carries = event.carries ?? task.carries;
      setStatus(state, task, "completed");
      return;
    case "TaskSkipped":
      task.outcome = event.reason;
      setStatus(state, task, "skipped");
      return;
    case "TaskFailed":
      task.outcome = event.reason;
      if (event.feedback) setBack(task, event.feedback);
      setStatus(state, task, "failed");
      return;
    case "TaskReopened":
      task.outcome = undefined;
      task.used = {};
      task.retries++;
      setStatus(state, task, "pending");
      setStage(state, task, event.stage);
      return;
  }
}

function addTasks(state: State, { tasks: specs, parent: parentId }: Extract<TaskEvent, { type: "TasksAdded" }>): void {
  const parent = parentId === undefined ? undefined : getTask(state, parentId);
  const ranks = rankTasks(specs);
  const tasks = specs.map(
    (spec): Task => ({
      id: spec.id,
      spec,
      status: "pending",
      rank: (parent?.rank ?? 0) + (ranks.get(spec.id) ?? 1),
      unfinishedDependencies: 0,
      dependants: [],
      parent: parentId,
      children: [],
      unfinishedChildren: 0,
      failedChildren: 0,
      round: 0,
      carries: [],
      granted: [],
      contested: {},
      attempts: 0,
      setbacks: [],
      used: {},
      retries: 0,
      rescues: 0,
      findings: [],
      reviewers: {},
      notes: [],
      sightings: [],
      spend: noSpend(),
      addedSeq: state.seq,
    }),
  );
  for (const task of tasks) state.tasks.set(task.id, task);
  for (const task of tasks) {
    state.unfinished++;
    parent?.children.push(task.id);
    if (parent) parent.unfinishedChildren++;
    if (task.spec.member) assign(state, task, task.spec.member);
    for (const root of scopeRoots(task.spec.owns ?? [])) append(state.owners, root, task);
    for (const dependency of task.spec.after.map((id) => getTask(state, id))) {
      dependency.dependants.push(task.id);
      if (!isFinished(dependency)) task.unfinishedDependencies++;
    }
  }
  for (const task of tasks) if (task.spec.done) setStatus(state, task, "completed");
}

function assign(state: State, task: Task, name: string): void {
  if (task.member) findMember(state, task.member)?.assigned.delete(task.id);
  const member = getMember(state, name);
  member.assigned.add(task.id);
  task.member = member.name;
}

function makeAttempt(task: Task, { snapshot, earlier }: Extract<TaskEvent, { type: "AttemptMade" }>): void {
  const previous = task.attempt;
  // An approval belongs to the patch, so it outlives a move to a newer base.
  const samePatch = snapshot?.changes.length && previous?.snapshot?.patch === snapshot.patch ? previous : undefined;
  const approvals = Object.entries(samePatch?.reviews ?? {}).filter(
    ([, each]) => each !== "requested" && each.approved,
  );
  task.attempts++;
  task.work = snapshot?.commit ?? task.spec.merge;
  task.attempt = {
    snapshot,
    earlier,
    trials: {},
    reviews: Object.fromEntries(approvals),
    accepted: { ...samePatch?.accepted },
    questionsAnswered: false,
  };
}

function setBack(task: Task, feedback: Feedback): void {
  task.feedback = feedback;
  if (feedback.kind === "conflict") task.contested = {};
  task.setbacks.push(feedback);
  task.used =
    feedback.kind === "guidance" ? {} : { ...task.used, [feedback.kind]: (task.used[feedback.kind] ?? 0) + 1 };
}

function setStage(state: State, task: Task, stage: Stage | undefined): void {
  const line = lineOf(state, task);
  if (task.stage === "landing") line.queue.splice(line.queue.indexOf(task.id), 1);
  if (stage === "landing") line.queue.push(task.id);
  task.stage = stage;
  // A task that only waits for a member is still there to be claimed.
  if (stage && stage !== "preparing" && task.status === "pending") {
    task.status = "in_progress";
    task.startedAt ??= state.clock.now;
  }
}

function setStatus(state: State, task: Task, status: TaskStatus): void {
  const parent = parentOf(state, task);
  if (parent) parent.failedChildren += Number(status === "failed") - Number(task.status === "failed");
  task.status = status;
  task.finishedAt = status === "pending" ? undefined : state.clock.now;
  setStage(state, task, undefined);
  if (!isFinished(task)) return;
  task.finishedSeq = state.seq;
  state.unfinished--;
  if (parent) parent.unfinishedChildren--;
  if (task.member) getMember(state, task.member).assigned.delete(task.id);
  for (const id of task.dependants) getTask(state, id).unfinishedDependencies--;
}
