import { presumedRepair } from "./baseline.ts";
import type { Overlay, Snapshot } from "./change.ts";
import { commitMessage } from "./commit-message.ts";
import type { Rule } from "./events.ts";
import { FEEDBACK } from "./feedback.ts";
import { hookInput, hooksFor } from "./hooks.ts";
import { requestJob } from "./jobs.ts";
import { completeTask, sendBack, withdraw } from "./lifecycle.ts";
import { getTask, lineOf, writesOf } from "./lookup.ts";
import { USER } from "./member.ts";
import type { Check } from "./plan.ts";
import { ask } from "./questions.ts";
import { reviewGate, reviewsFor } from "./review.ts";
import { isDocument, violations } from "./scope.ts";
import type { State } from "./state.ts";
import { type Attempt, isHeld, listIn, type Task, type TrialName } from "./task.ts";
import { checksOn, type Evidence, failureIn, startTrial, type Trial, testChecks } from "./trials.ts";
import { waiverQuestion, waiversNeeded } from "./waivers.ts";

/** Yields nothing if it holds. Otherwise it starts what it needs, asks, or sends the work back, and gives false. */
type Gate = (state: State, task: Task, attempt: Attempt) => Rule<boolean>;

const IDLE_HOOK_REPEATS = 3;

/** Cheapest first, and every check before any reviewer. The landing queue runs the checks on the merged tree. */
const GATES: Gate[] = [
  idleHook,
  diff,
  checks,
  earlierVersions,
  regression,
  completedHook,
  reviewGate,
  waivers,
  questions,
  presumedRepair,
];

export function* passGates(state: State, task: Task, attempt: Attempt): Rule {
  for (const gate of GATES) {
    if (!(yield* gate(state, task, attempt))) return;
  }
  const { spec } = task;
  const lands = attempt.snapshot || spec.merge || spec.records?.length || checksOf(state, task).length > 0;
  if (lands && state.plan.branch && !isHeld(spec)) yield { type: "TaskMoved", task: task.id, stage: "landing" };
  else yield* completeTask(state, task);
}

export function* takeSnapshot(state: State, task: Task): Rule {
  const { handOverFrom, placement } = task;
  const member = handOverFrom ?? task.member;
  if (member && placement && (handOverFrom || writesOf(state, task) !== "nothing")) {
    const gates = [...lineOf(state, task).repo.checks, ...checksOf(state, task), ...hooksFor(state, "TaskCompleted")];
    const commands = gates.map(({ command }) => command);
    const documents =
      writesOf(state, task) === "documents" ? [...(task.spec.owns ?? ["**"]), ...task.granted] : undefined;
    const message = commitMessage(state, task);
    yield* requestJob(state, {
      kind: "snapshot",
      task: task.id,
      member,
      placement,
      message,
      commands,
      documents,
      reserved: task.spec.merge ? undefined : state.plan.reserved,
    });
  } else yield* makeAttempt(state, task);
}

export function* makeAttempt(state: State, task: Task, snapshot?: Snapshot): Rule {
  yield* withdraw(state, task);
  const earlier: Overlay = {};
  for (const { path, guarded } of snapshot?.changes ?? []) {
    // What a merge from outside brings is the user's own doing. Only the member's edits to it are in question.
    const outside = task.granted.includes(path) ? task.spec.merge : task.merged;
    const commit = task.spec.merge ? outside : task.placement?.head;
    if (guarded && commit) earlier[path] = commit;
  }
  for (const held of carriedBy(state, task)) Object.assign(earlier, held.attempt?.earlier);
  yield { type: "AttemptMade", task: task.id, snapshot, earlier };
}

/** The held tasks whose work is in this task's workspace. */
export function carriedBy(state: State, task: Task): Task[] {
  if (writesOf(state, task) === "documents") return [];
  return task.carries.map((id) => getTask(state, id)).filter(({ landed }) => !landed);
}

/** The checks that the task's work must pass. Documents need none. */
export function checksOf(state: State, task: Task): Check[] {
  const line = lineOf(state, task);
  const { spec } = task;
  if (writesOf(state, task) !== "code") return spec.role === undefined ? checksOn(line, spec.checks ?? []) : [];
  // The tests of a later RED may still fail, so only the task that lands held work answers for its checks.
  const answersFor = isHeld(spec) ? [task] : [task, ...carriedBy(state, task)];
  const all = answersFor.flatMap((each) => each.spec.checks ?? line.repo.checks);
  return checksOn(line, [...new Map(all.map((check) => [JSON.stringify(check), check])).values()]);
}

/** The trial's results, or undefined once it has been started. */
export function* tried(state: State, task: Task, name: TrialName, trial: Partial<Trial>): Rule<Evidence[] | undefined> {
  const line = lineOf(state, task);
  const head = task.placement?.head ?? line.tip;
  const { commit, tree } = task.attempt?.snapshot ?? { commit: head, tree: head };
  if (!task.attempt?.trials[name]) {
    const owner = { task: task.id, name };
    yield* startTrial(state, { owner, repo: line.repo.name, commit, tree, checks: [], rerun: true, ...trial });
  }
  return task.attempt?.trials[name];
}

function* hookFailure(
  state: State,
  task: Task,
  name: "TaskCompleted" | "TeammateIdle",
): Rule<Evidence | "running" | undefined> {
  const hooks = hooksFor(state, name);
  if (hooks.length === 0 || task.member === undefined) return undefined;
  const results = yield* tried(state, task, name, { checks: hooks, rerun: false, stdin: hookInput(state, task, name) });
  return results ? failureIn(results) : "running";
}

export function idleHookApplies(state: State, task: Task): boolean {
  return state.plan.hooks.TeammateIdle.length > 0 && (task.used.idle ?? 0) < IDLE_HOOK_REPEATS;
}

function* idleHook(state: State, task: Task): Rule<boolean> {
  const failure = idleHookApplies(state, task) ? yield* hookFailure(state, task, "TeammateIdle") : undefined;
  if (failure === "running") return false;
  if (failure?.exitCode === 2) return yield* sendBack(state, task, FEEDBACK.hook("TeammateIdle", failure));
  // A member that only went idle has submitted nothing.
  if (task.report || task.duty !== "taken") return true;
  yield { type: "TaskMoved", task: task.id, stage: "working" };
  return false;
}

function* diff(state: State, task: Task, { snapshot }: Attempt): Rule<boolean> {
  if (!snapshot) return true;
  if (snapshot.rebuilt) return yield* sendBack(state, task, FEEDBACK.rebuilt());
  if (snapshot.excess) return yield* sendBack(state, task, FEEDBACK.excess(snapshot.excess));
  const strays = violations(state, task, snapshot.changes);
  if (strays.length > 0) return yield* sendBack(state, task, FEEDBACK.scope(strays, task.placement?.head ?? "HEAD"));
  if (snapshot.markers.length > 0) return yield* sendBack(state, task, FEEDBACK.markers(snapshot.markers));
  const oneSided = Object.entries(task.contested).filter(([path, own]) => {
    const change = snapshot.changes.find((each) => each.path === path);
    return !change || change.content === own;
  });
  if (oneSided.length > 0) return yield* sendBack(state, task, FEEDBACK.oneSided(oneSided.map(([path]) => path)));
  const hasTests = snapshot.changes.some(({ test, kind }) => test && kind !== "deleted");
  return task.spec.red && !hasTests ? yield* sendBack(state, task, FEEDBACK.noTests()) : true;
}

function* checks(state: State, task: Task, attempt: Attempt): Rule<boolean> {
  const all = checksOf(state, task);
  const judged = reviewsFor(state, task).length > 0 || state.plan.hooks.TaskCompleted.length > 0;
  // With nothing to wait for in between, one run in the landing queue serves a whole batch of tasks.
  const needed = judged || isHeld(task.spec) || Object.keys(attempt.earlier).length > 0;
  if (!attempt.snapshot || !needed) return true;
  const results = yield* tried(state, task, "checks", { checks: task.spec.red ? testChecks(all) : all });
  if (!results) return false;
  const failure = failureIn(results);
  if (task.spec.red && !failure) return yield* sendBack(state, task, FEEDBACK.notRed(results));
  if (!failure || (task.spec.red && failure.verdict === "failed")) return true;
  return yield* sendBack(state, task, FEEDBACK.check(failure));
}

/** A failure here stops nothing by itself: it makes the change one that must be accepted by name. */
function* earlierVersions(state: State, task: Task, attempt: Attempt): Rule<boolean> {
  const overlay = { ...attempt.earlier, ...(task.spec.merge ? {} : lineOf(state, task).earlier) };
  const hooks = attempt.snapshot ? hooksFor(state, "TaskCompleted") : [];
  // The landing queue holds every task to what earlier tasks replaced, but it runs no hooks.
  const inQuestion = Object.keys(hooks.length > 0 ? overlay : attempt.earlier);
  if (isHeld(task.spec) || inQuestion.length === 0) return true;
  const stdin = hooks.length > 0 ? hookInput(state, task, "TaskCompleted") : undefined;
  return !!(yield* tried(state, task, "earlier", { checks: [...checksOf(state, task), ...hooks], overlay, stdin }));
}

function* regression(state: State, task: Task, { snapshot }: Attempt): Rule<boolean> {
  const { faulty } = task;
  if (!faulty || !snapshot) return true;
  const before = new Map(faulty.changes.map(({ path, content }) => [path, content]));
  const hasTests = snapshot.changes.some(
    (each) => each.test && each.kind !== "deleted" && before.get(each.path) !== each.content,
  );
  if (hasTests) {
    const code = [...faulty.changes, ...snapshot.changes].filter(
      (each) => !each.test && !each.dependencies && !isDocument(each.path),
    );
    const overlay = Object.fromEntries(code.map(({ path }) => [path, faulty.commit]));
    const results = yield* tried(state, task, "regression", { checks: testChecks(checksOf(state, task)), overlay });
    if (!results) return false;
  }
  const excused = !waiversNeeded(task).includes("no-regression-test") || task.report?.noRegressionTest;
  return excused ? true : yield* sendBack(state, task, FEEDBACK.unproven(hasTests));
}

function* completedHook(state: State, task: Task): Rule<boolean> {
  const failure = yield* hookFailure(state, task, "TaskCompleted");
  if (failure === "running") return false;
  return failure ? yield* sendBack(state, task, FEEDBACK.hook("TaskCompleted", failure)) : true;
}

function* waivers(state: State, task: Task, attempt: Attempt): Rule<boolean> {
  const waiver = waiversNeeded(task).find((each) => !attempt.accepted[each]);
  if (!waiver) return true;
  yield* ask(state, { kind: "waiver", waiver, task: task.id, to: USER, text: waiverQuestion(state, task, waiver) });
  return false;
}

function* questions(state: State, task: Task, attempt: Attempt): Rule<boolean> {
  const open = listIn(task, "openQuestions");
  if (open.length === 0 || attempt.questionsAnswered) return true;
  const text = `Task ${task.id} leaves questions open, and nothing after it starts until they are answered:\n${open.map((each) => `- ${each}`).join("\n")}`;
  yield* ask(state, { kind: "open", task: task.id, to: (!state.plan.feedback && state.lead) || USER, text });
  return false;
}
