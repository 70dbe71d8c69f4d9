import type { Placement } from "./change.ts";
import type { Rule } from "./events.ts";
import { idleHookApplies } from "./gates.ts";
import { cancelJob, type JobOf, requestJob, type TurnOutcome } from "./jobs.ts";
import { getLine, getMember, getRole, getTask, lineOf, playerOf, supervisorOf, workOf } from "./lookup.ts";
import { readMail } from "./mail.ts";
import { type Member, USER } from "./member.ts";
import { ask, findQuestions, passOn } from "./questions.ts";
import { actOnReport } from "./reports.ts";
import type { State } from "./state.ts";
import { escalate } from "./supervision.ts";

const RATE_LIMIT_WAIT_MS = 60_000;

export function* beginTurn(state: State, member: Member): Rule {
  const task = workOf(state, member);
  const readOnly = Boolean(task?.spec.planFirst && !task.approvedPlan);
  const job = yield* requestJob(state, {
    kind: "turn",
    member: member.name,
    placement: placementOf(state, member),
    readOnly,
  });
  yield { type: "TurnBegan", member: member.name, job };
  yield* readMail(member);
}

function placementOf(state: State, member: Member): Placement {
  const task = member.duty && getTask(state, member.duty.task);
  const { repo, tip } = task ? lineOf(state, task) : getLine(state);
  const { leads } = getRole(state, member.role);
  const watching = leads === "squad" || (leads === "team" && state.plan.delegate);
  if (!task?.placement || watching) return { id: tip, repo: repo.name, head: tip };
  if (!member.duty?.review) return task.placement;
  const head = task.attempt?.snapshot?.commit ?? task.placement.head;
  return { id: `${task.placement.id}-review-${task.attempts}`, repo: repo.name, head };
}

/** Stops the member's turn, if it is in one. Nothing that the turn does afterwards counts. */
export function* interruptTurn(member: Member, how: "interrupted" | "paused"): Rule {
  if (!member.turn) return;
  yield* cancelJob(member.turn.job);
  yield { type: "TurnEnded", member: member.name, how };
}

/** Ends a turn early through no fault of the member's. A report that it has already made stands. */
export function* cutTurnShort(state: State, member: Member): Rule {
  yield* member.turn?.report ? endTurn(state, member) : interruptTurn(member, "interrupted");
}

/** Ends the turn as the member's own stopping would, without waiting for its agent. */
export function* endTurn(state: State, member: Member): Rule {
  if (!member.turn) return;
  yield* cancelJob(member.turn.job);
  yield* endWell(state, member);
}

export function* finishTurn(state: State, job: JobOf<"turn">, outcome: TurnOutcome): Rule {
  const member = getMember(state, job.member);
  const { name } = member;
  const reported = member.turn?.report !== undefined;
  if (outcome.kind === "rate-limited") {
    const until = state.clock.now + (outcome.retryInMs ?? RATE_LIMIT_WAIT_MS);
    yield { type: "RateLimited", agent: playerOf(state, member).agent, until, error: outcome.error };
  }
  switch (outcome.kind) {
    case "ended":
      return yield* endWell(state, member);
    case "interrupted":
    case "rate-limited":
      return reported ? yield* endWell(state, member) : yield { type: "TurnEnded", member: name, how: "interrupted" };
    case "crashed":
      yield { type: "TurnEnded", member: name, how: "crashed", error: outcome.error };
      if (member.crashes > 1) yield* escalate(state, member, `crashed twice. Its last error:\n${outcome.error}`);
      return;
    case "start-failed": {
      yield { type: "TurnEnded", member: name, how: "interrupted", error: outcome.error };
      const text = `${name} (${playerOf(state, member).agent}) could not start, so no more members are started:\n${outcome.error}\nFix the cause, then resume or answer "retry".`;
      yield* ask(state, { kind: "startup", member: name, task: member.duty?.task, to: USER, text });
    }
  }
}

function* endWell(state: State, member: Member): Rule {
  const { report, mail = [] } = member.turn ?? {};
  yield { type: "TurnEnded", member: member.name, how: "ended" };
  // A question that it has read and not settled goes up. Unread ones wake it again.
  if (mail.length > 0 && member.inbox.length === 0 && supervisorOf(state, member.name) !== member.name) {
    const waitsForUser = findQuestions(state, (question) => question.member === member.name).length > 0;
    for (const question of waitsForUser ? [] : findQuestions(state, ({ to }) => to === member.name))
      yield* passOn(state, question);
  }
  const task = workOf(state, member);
  if (report) yield* actOnReport(state, member, report);
  else if (task?.stage === "working" && task.unfinishedChildren === 0 && idleHookApplies(state, task)) {
    yield { type: "TaskSubmitted", task: task.id };
  }
}
