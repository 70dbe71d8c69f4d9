import { budgetOf, spentOf } from "./budget.ts";
import type { Rule } from "./events.ts";
import { USER } from "./member.ts";
import type { Budget } from "./plan.ts";
import { ask, dropQuestions, hasQuestion, meansYes, opensWith, type Question } from "./questions.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import { cutTurnShort } from "./turns.ts";

type Spent = Exclude<keyof Budget, "agents">;

const WORDS: Record<Spent, (amount: number) => string> = {
  usd: (amount) => `$${amount.toFixed(2)}`,
  tokens: (amount) => `${Math.round(amount)} tokens`,
  turns: (amount) => `${amount} turns`,
  seconds: (amount) => `${Math.round(amount)} seconds`,
};

export function agentsAllowed(state: State, role = ""): number {
  return budgetOf(state, role).agents;
}

/** Pauses the team if it, or the role, has reached one of the limits. True if it is paused. */
export function* pauseAtLimit(
  state: State,
  role: string,
  limits: Spent[] = ["usd", "tokens", "seconds", "turns"],
): Rule<boolean> {
  if (hasQuestion(state, ({ kind }) => kind === "limit")) return true;
  for (const scope of new Set(["", role])) {
    const [budget, spent] = [budgetOf(state, scope), spentOf(state, scope)];
    const limit = limits.find((each) => spent[each] >= budget[each]);
    if (!limit) continue;
    const text =
      `The team is paused: ${scope ? `the role ${scope}` : "it"} has used ${WORDS[limit](spent[limit])}, and the limit is ${WORDS[limit](budget[limit])}. ` +
      'Answer with a higher limit, or "yes" to double it.';
    yield* ask(state, { kind: "limit", role: scope, limit, to: USER, text });
    // Turns already begun are within the limit on turns. Every other limit stops them.
    if (limit !== "turns") for (const member of [...state.working]) yield* cutTurnShort(state, member);
    return true;
  }
  return false;
}

export function* answerLimit(
  state: State,
  { role, limit }: Extract<Question, { kind: "limit" }>,
  answer: string,
): Rule {
  const now = budgetOf(state, role)[limit];
  const stated = Number(/\d[\d,]*(\.\d+)?/.exec(answer)?.[0].replaceAll(",", ""));
  const raised = stated || (meansYes(answer) || opensWith(answer, "continue|raise") ? now * 2 : 0);
  if (raised <= now) refuse(`Answer with a number above ${now}, or "yes" to double the limit.`);
  yield { type: "LimitsRaised", role, budget: { [limit]: raised } };
}

export function* raiseLimits(state: State, budget: Partial<Budget>): Rule {
  yield { type: "LimitsRaised", role: "", budget };
  yield* dropQuestions(state, (question) => question.kind === "limit" && question.limit in budget);
}

/** Called when `nextDeadline` has come. */
export function* tick(state: State): Rule {
  for (const [agent, until] of state.waits) if (until <= state.clock.now) yield { type: "WaitEnded", agent };
  for (const { role } of [...state.working]) yield* pauseAtLimit(state, role, ["seconds"]);
}

/** When the passing of time alone will next change something. */
export function nextDeadline(state: State): number | undefined {
  const left = (scope: string): number => budgetOf(state, scope).seconds - spentOf(state, scope).seconds;
  const scopes = state.working.size > 0 ? ["", ...new Set(state.working.values().map(({ role }) => role))] : [];
  const times = [...state.waits.values(), ...scopes.map((scope) => state.clock.now + Math.max(1, left(scope)) * 1000)];
  return times.length > 0 ? Math.min(...times) : undefined;
}
