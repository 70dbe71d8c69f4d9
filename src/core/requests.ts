// What a member can ask of whoever is above it.
import { castOf, squadTasks } from "./board.ts";
import type { Rule } from "./events.ts";
import { supervisorOf, workOf } from "./lookup.ts";
import { type Member, USER } from "./member.ts";
import { type Ask, ask, dropQuestions, type Staffing } from "./questions.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

function ownTask(state: State, member: Member): Task {
  return workOf(state, member) ?? refuse("You have no task of your own now, so there is nothing to ask for.");
}

function* request(state: State, question: Ask): Rule<string> {
  const id = yield* ask(state, question);
  return `Asked ${question.to} (${id}). The answer will wake you: carry on with what does not depend on it, or end your turn.`;
}

export function* submitPlan(state: State, member: Member, plan: string): Rule<string> {
  const task = ownTask(state, member);
  if (!task.spec.planFirst || task.approvedPlan) refuse("This task needs no plan approval. Go ahead with the work.");
  const { approvalCriteria } = state.plan;
  const criteria = approvalCriteria ? `\nThe user's criteria: ${approvalCriteria}` : "";
  const text = `${member.name} plans task ${task.id} like this:\n${plan}${criteria}\nAnswer "approve", or say what must change.`;
  yield* dropQuestions(state, (question) => question.kind === "plan" && question.member === member.name);
  return yield* request(state, {
    kind: "plan",
    plan,
    member: member.name,
    task: task.id,
    to: supervisorOf(state, member.name),
    text,
  });
}

export function* requestFiles(state: State, member: Member, paths: string[], reason: string): Rule<string> {
  const task = ownTask(state, member);
  const text = `${member.name} wants to change ${paths.join(", ")}, outside the scope of task ${task.id}: ${reason}\nAnswer "allow", or say why not.`;
  return yield* request(state, {
    kind: "scope",
    paths,
    member: member.name,
    task: task.id,
    to: supervisorOf(state, member.name),
    text,
  });
}

export function* requestSpawn(
  state: State,
  member: Member,
  { staffing, written, digest }: { staffing: Staffing; written: string; digest?: string },
): Rule<string> {
  const task = ownTask(state, member);
  castOf(state, squadTasks(state, member, staffing), staffing.members);
  const asking = (body: string): string =>
    `${member.name} asks for workers.\n${body}\nAnswer "approve" to spawn them, or say what must change.`;
  const text = asking(written);
  return yield* request(state, {
    kind: "spawn",
    digest: digest && asking(`${digest}\nread_question gives the whole request.`),
    staffing,
    member: member.name,
    task: task.id,
    to: supervisorOf(state, member.name),
    text,
  });
}

export function* askUser(state: State, member: Member, question: string): Rule<string> {
  if (!state.plan.feedback) refuse("The user is not there in this run. Decide, and state your assumption.");
  const text = `${member.name} asks: ${question}`;
  return yield* request(state, { kind: "blocked", member: member.name, task: member.duty?.task, to: USER, text });
}

/** Gives the id of the question to wait on, or nothing if the user has already allowed it. */
export function* askPermission(
  state: State,
  { name, duty, permitted }: Member,
  action: string,
): Rule<string | undefined> {
  if (permitted.includes(action)) return void (yield { type: "PermissionUsed", member: name, action });
  const text = `${name} asks permission for: ${action}\nAnswer "allow", or say why not.`;
  return yield* ask(state, { kind: "permission", action, member: name, task: duty?.task, to: USER, text });
}
