import type { Rule } from "./events.ts";
import { describeFinding } from "./feedback.ts";
import { failTask, relieve, withdraw } from "./lifecycle.ts";
import { getRole, getTask, listNames, supervisorOf, workOf, writesOf } from "./lookup.ts";
import { type Member, USER } from "./member.ts";
import type { JsonSchema } from "./plan.ts";
import { ask, dropQuestions } from "./questions.ts";
import { refuse } from "./refusal.ts";
import { recordReview } from "./review.ts";
import type { State } from "./state.ts";
import { isFinished, type Report, type Task } from "./task.ts";
import { unitTasks } from "./units.ts";
import { validateTasks } from "./validate.ts";

export function needsHelp({ status }: Pick<Report, "status">): boolean {
  return status === "BLOCKED" || status === "NEEDS_CONTEXT" || status === "ESCALATED";
}

/** The shape that `result` must have in the member's next report. */
export function resultSchema(state: State, member: Member): JsonSchema | undefined {
  const own = member.duty && !member.duty.review ? getTask(state, member.duty.task).spec.result : undefined;
  return own ?? getRole(state, member.role).result;
}

/** Takes the member's word, and no more: the gates start when its turn ends. */
export function* report(state: State, member: Member, said: Report): Rule<string> {
  if (!member.turn) refuse("A report belongs to a turn. Wait for your next, and report then.");
  if (!member.duty) {
    if (!needsHelp(said))
      return "You have no task now, so there is nothing to report. Answer by send_message if someone asked you something, then end your turn.";
  } else if (!needsHelp(said)) {
    const task = getTask(state, member.duty.task);
    if (said.status === "NEEDS_REVISION" && !said.findings?.length) {
      refuse("NEEDS_REVISION needs findings. Report again with each problem as {severity, title, file, line}.");
    }
    if (!member.duty.review) checkDone(state, task, said);
  }
  // A second report in one turn withdraws findings only by saying so, with a list of its own.
  const findings = said.findings ?? member.turn.report?.findings;
  yield { type: "Reported", member: member.name, report: { ...said, findings } };
  return needsHelp(said) ? "Recorded. End your turn: the answer will wake you." : "Recorded. End your turn now.";
}

function checkDone(state: State, task: Task, { status, result }: Report): void {
  if (status === "NEEDS_REVISION" && writesOf(state, task) === "code") {
    refuse("NEEDS_REVISION is for reviewers. Report DONE when your work is finished, or BLOCKED if it cannot be.");
  }
  if (task.spec.planFirst && !task.approvedPlan)
    refuse("Your plan is not approved yet. Call submit_plan, then end your turn.");
  const busy = task.children.filter((id) => getTask(state, id).stage !== undefined);
  if (busy.length > 0)
    refuse(`Tasks that you added are under way: ${listNames(busy)}. End your turn: you will be woken.`);
  if (Array.isArray(result?.units)) {
    const units = unitTasks({ id: "", do: "", after: [] }, result.units);
    validateTasks({ ...state, tasks: new Map(), owners: new Map() }, units);
  }
}

export function* actOnReport(state: State, member: Member, said: Report): Rule {
  const { name, duty } = member;
  yield* dropQuestions(state, ({ kind, member: about }) => about === name && (kind === "blocked" || !needsHelp(said)));
  if (needsHelp(said)) {
    const findings = (said.findings ?? []).map((finding) => `\n- ${describeFinding(finding)}`).join("");
    const text = `${name} reports ${said.status}${duty ? ` on task ${duty.task}` : ""}: ${said.summary}${findings}`;
    const interviews = workOf(state, member)?.spec.interview;
    return void (yield* ask(state, {
      kind: "blocked",
      member: name,
      task: duty?.task,
      to: interviews ? USER : supervisorOf(state, name),
      text: interviews ? said.summary : text,
    }));
  }
  if (!duty) return;
  const task = getTask(state, duty.task);
  if (duty.review) {
    yield* recordReview(state, task, duty.review, said);
    return yield* relieve(state, member);
  }
  // Feedback that came during this turn has yet to be read, so this report does not answer it.
  if (task.stage === "preparing" || (member.due && task.feedback)) return;
  yield* withdraw(state, task);
  yield { type: "TaskSubmitted", task: task.id, report: said };
  const undone = task.children.filter((id) => !isFinished(getTask(state, id)));
  if (undone.length > 0) yield* failTask(state, task, `Partial: ${listNames(undone)} did not finish`);
}
