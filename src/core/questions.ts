import type { Rule } from "./events.ts";
import { supervisorOf } from "./lookup.ts";
import { notify, quoted } from "./mail.ts";
import { USER } from "./member.ts";
import type { Budget, MemberSpec, Squad, TaskSpec } from "./plan.ts";
import type { State } from "./state.ts";
import { isRescue, type Waiver } from "./task.ts";

const RESCUES_BY_A_LEADER = 2;

export interface Staffing {
  members: MemberSpec[];
  tasks: TaskSpec[];
  squad: Squad;
}

export type Subject =
  /** A member cannot go on by itself: it said so, or it crashed, stalled or will not report. */
  | { kind: "blocked" | "stuck" | "startup"; member: string }
  | { kind: "permission"; member: string; action: string }
  | { kind: "plan"; member: string; plan: string }
  | { kind: "scope"; member: string; paths: string[] }
  | { kind: "spawn"; member: string; staffing: Staffing }
  /** A task waits, with no member at work on it. */
  | { kind: "gate" | "open" | "findings" | "split"; task: string }
  | { kind: "waiver"; task: string; waiver: Waiver }
  | { kind: "base"; repo: string }
  | { kind: "limit"; role: string; limit: keyof Budget }
  /** An effect went wrong. Answering, or resuming, tries it again. */
  | { kind: "fault" };

/** `to` is a member or `USER`. A member is given the `digest`, if there is one, and can ask for the `text`. */
export type Ask = Subject & {
  to: string;
  text: string;
  digest?: string;
  task?: string;
  member?: string;
  repo?: string;
};
export type Question = Ask & { id: string };

export interface Decision {
  id: string;
  kind: Question["kind"];
  question: string;
  answer: string;
  by: string;
  task?: string;
}

export function* ask(state: State, question: Ask): Rule<string> {
  const id = `q${state.asked + 1}`;
  // A leader that keeps saying "try again" would make every cap on rounds and crashes endless.
  const hopeless =
    isRescue(question.kind) && (state.tasks.get(question.task ?? "")?.rescues ?? 0) >= RESCUES_BY_A_LEADER;
  const to = hopeless ? USER : question.to;
  yield { type: "QuestionAsked", question: { ...question, id, to } };
  yield* announce(state, id, to, question.digest ?? question.text);
  return id;
}

/** Hands a question that its addressee has not settled to the next in line. */
export function* passOn(state: State, question: Question): Rule {
  const to = supervisorOf(state, question.to);
  yield { type: "QuestionPassedOn", question: question.id, to };
  yield* announce(state, question.id, to, question.digest ?? question.text);
}

function* announce(state: State, id: string, to: string, text: string): Rule {
  if (to === USER) return;
  const otherwise = "If you cannot settle it, end your turn and it goes up to whoever is above you.";
  const assume = "Nobody else will answer: decide, and state your assumption.";
  const last = !state.plan.feedback && to === state.lead;
  yield* notify(
    state,
    to,
    `Question ${id}:\n${quoted(text)}\nSettle it with answer (question "${id}"). ${last ? assume : otherwise}`,
  );
}

export function findQuestions(state: State, matches: (question: Question) => boolean): Question[] {
  return state.questions.size === 0 ? [] : [...state.questions.values()].filter(matches);
}

export function usersQuestions(state: State): Question[] {
  return findQuestions(state, ({ to }) => to === USER);
}

export function hasQuestion(state: State, matches: (question: Question) => boolean): boolean {
  return findQuestions(state, matches).length > 0;
}

export function* dropQuestions(state: State, matches: (question: Question) => boolean): Rule {
  for (const { id } of findQuestions(state, matches)) yield { type: "QuestionClosed", question: id };
}

/** What may follow an answer's first word without changing its sense, as "nothing" or "only if" would. */
const UNQUALIFIED =
  /^[\s"'*]*($|[.,;:!–—]|-+\s|(it|this|that|these|those|them|the|all|both|please|go|do|and|for now)\b)/i;

/** Whether the answer is plainly one of `words`, which are separated by `|`. */
export function opensWith(answer: string, words: string): boolean {
  const opening = new RegExp(`^[\\s"'*]*(${words})\\b`, "i").exec(answer);
  return opening !== null && UNQUALIFIED.test(answer.slice(opening[0].length).replace(/^ *\r?\n/, "."));
}

export function meansYes(answer: string): boolean {
  return opensWith(answer, "y|yes|ok|okay|accept|accepted|approve|approved|allow|allowed");
}

/** For what weakens a gate or a limit on a member, "OK, put it back" must not count: only a bare yes, or the verb. */
export function consents(answer: string): boolean {
  return /^\W*(y|yes|ok|okay)[\s.!*"']*$/i.test(answer) || opensWith(answer, "(yes\\W+)?(accept|approve|allow)(e?d)?");
}
