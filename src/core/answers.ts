import { answerBaseline } from "./baseline.ts";
import { staffSquad } from "./board.ts";
import { settleSplit } from "./debate.ts";
import type { Rule } from "./events.ts";
import { FEEDBACK } from "./feedback.ts";
import { completeTask, sendBack } from "./lifecycle.ts";
import { answerLimit } from "./limits.ts";
import { getLine, getMember, getTask, listNames } from "./lookup.ts";
import { deliver } from "./mail.ts";
import { USER } from "./member.ts";
import { consents, meansYes, opensWith, type Question } from "./questions.ts";
import { refuse } from "./refusal.ts";
import { returnFindings } from "./review.ts";
import type { State } from "./state.ts";
import { cutTurnShort } from "./turns.ts";
import { describeWaiver } from "./waivers.ts";

export function* answerQuestion(state: State, by: string, id: string, answer: string): Rule {
  const question =
    state.questions.get(id) ?? refuse(`No question "${id}" is open. Open: ${listNames(state.questions.keys())}.`);
  if (by !== USER && question.to !== by) refuse(`Question ${id} is for ${question.to} to answer, not you.`);
  yield* act(state, question, by, answer);
  const { kind, text, task } = question;
  yield { type: "QuestionClosed", question: id, decision: { id, kind, question: text, answer, by, task } };
}

function* act(state: State, question: Question, by: string, answer: string): Rule {
  const weakens = question.kind === "waiver" || question.kind === "permission" || question.kind === "scope";
  const yes = weakens ? consents(answer) : meansYes(answer);
  const tell = (member: string, text: string): Rule<string> => deliver(state, by, [member], text);
  const task = question.task ?? "";
  switch (question.kind) {
    case "stuck":
    case "startup":
      yield { type: "MemberRestarted", member: question.member };
      return void (yield* tell(question.member, answer));
    case "blocked":
      return void (yield* tell(question.member, `Answer to your question: ${answer}`));
    case "plan":
      // A turn that began read-only cannot carry the plan out.
      if (yes) yield* cutTurnShort(state, getMember(state, question.member));
      if (yes) yield { type: "PlanApproved", task, plan: question.plan };
      return void (yield* tell(
        question.member,
        yes
          ? `Plan approved; carry it out. ${answer}`
          : `Plan rejected: ${answer}\nRevise it and call submit_plan again.`,
      ));
    case "scope":
      if (yes) yield { type: "ScopeWidened", task, paths: question.paths };
      return void (yield* tell(
        question.member,
        `${yes ? "You may change" : "You may not change"} ${question.paths.join(", ")}. ${answer}`,
      ));
    case "spawn":
      if (yes) return yield* staffSquad(state, question.member, question.staffing);
      return void (yield* tell(
        question.member,
        `Spawn request rejected: ${answer}\nRevise it and call request_spawn again.`,
      ));
    case "split":
      return yield* settleSplit(state, getTask(state, task), answer);
    case "gate":
      return yield* completeTask(state, getTask(state, task), {
        outcome: answer,
        result: { ...getTask(state, task).result, answer, approved: yes },
      });
    case "open":
      return yield { type: "OpenQuestionsAnswered", task };
    case "findings":
      if (!opensWith(answer, "defer|deferred"))
        return void (yield* returnFindings(state, getTask(state, task), { by, text: answer }));
      if (by !== USER) refuse("Only the user can defer a finding. Give guidance, or end your turn to pass it on.");
      return yield { type: "FindingsDeferred", task };
    case "waiver": {
      if (yes) return yield { type: "WaiverAccepted", task, waiver: question.waiver, by };
      const detail = describeWaiver(state, getTask(state, task), question.waiver);
      const about = { kind: "gate", title: "The user did not accept this", detail, advice: "" } as const;
      return void (yield* sendBack(state, getTask(state, task), FEEDBACK.guidance(by, answer, about)));
    }
    case "base":
      return yield* answerBaseline(getLine(state, question.repo), answer);
    case "limit":
      return yield* answerLimit(state, question, answer);
    case "permission": {
      const { member, action } = question;
      if (yes) yield { type: "PermissionGranted", member, action };
      // In a turn, the tool call itself is waiting for the answer.
      if (getMember(state, member).turn) return;
      return void (yield* tell(
        member,
        `${yes ? "You may now do this once" : "You may not do this"}: ${action}\n${answer}`,
      ));
    }
    case "fault":
      return;
  }
}
