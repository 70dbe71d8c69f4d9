import type { Rule } from "./events.ts";
import { getTask, supervisorOf, workOf } from "./lookup.ts";
import { notify } from "./mail.ts";
import { type Member, USER } from "./member.ts";
import { ask, findQuestions, hasQuestion, passOn } from "./questions.ts";
import type { State } from "./state.ts";
import { waitsForProvider } from "./status.ts";
import { interruptTurn } from "./turns.ts";

/** It owes a report, is in no turn, and waits for nothing that the runtime knows of. */
function isIdle(state: State, member: Member): boolean {
  if (!member.duty || member.turn || member.paused || state.wakeful.has(member)) return false;
  const task = workOf(state, member);
  if (task && (task.stage !== "working" || task.children.some((id) => getTask(state, id).stage !== undefined)))
    return false;
  return !hasQuestion(state, (question) => question.member === member.name);
}

/** Reminds idle members only when nothing else could wake them. */
export function* supervise(state: State): Rule {
  if (state.rest || state.working.size > 0 || waitsForProvider(state)) return;
  if (state.jobs.values().some(({ kind }) => kind !== "publish")) return;
  if (hasQuestion(state, ({ kind }) => kind === "limit" || kind === "startup")) return;
  // Nobody is at work, so a question that still lies with a member will not be answered there.
  const unheard = findQuestions(
    state,
    ({ to }) => to !== USER && !hasQuestion(state, (each) => each.member === to && each.kind === "blocked"),
  );
  if (unheard[0]) return yield* passOn(state, unheard[0]);
  const awaitsUser = hasQuestion(state, ({ to }) => to === USER);
  for (const member of [...state.onDuty].filter((each) => isIdle(state, each))) {
    if (!member.reminded || !awaitsUser) yield* nudge(state, member);
  }
}

/** The member has shown no sign of life for the stall limit. `progress` is the last that it showed. */
export function* noteSilence(state: State, member: Member, times: number, progress: string): Rule {
  if (isIdle(state, member)) return yield* nudge(state, member);
  if (!member.turn || hasQuestion(state, (question) => question.member === member.name)) return;
  if (times === 1) {
    return yield* notify(
      state,
      member.name,
      "Status check: you have been silent for a while. Carry on if you are making progress, or report BLOCKED.",
    );
  }
  yield* interruptTurn(member, "interrupted");
  yield* escalate(state, member, `stalled and did not answer a status check. Its last progress: ${progress || "none"}`);
}

function* nudge(state: State, member: Member): Rule {
  if (member.reminded) return yield* escalate(state, member, "keeps ending its turn without a report");
  yield { type: "MemberReminded", member: member.name };
  yield* notify(
    state,
    member.name,
    `Task ${member.duty?.task} is still open, and you have not reported. Finish it and call report, or report BLOCKED with the reason.`,
  );
}

export function* escalate(state: State, { name, duty }: Member, problem: string): Rule {
  const where = duty ? `, on task ${duty.task},` : "";
  const text = `${name}${where} ${problem}\nIts work is kept. Any answer restarts it and is passed on; the task can also be reassigned or skipped.`;
  yield* ask(state, { kind: "stuck", member: name, task: duty?.task, to: supervisorOf(state, name), text });
}
