import type { Budget } from "./plan.ts";
import { noSpend } from "./spend.ts";
import type { State } from "./state.ts";

/** Tasks that a team adds for itself raise its default limits only this far, so that they stay finite. */
const ADDED_TASKS_COUNTED = 100;

const NO_LIMIT: Budget = { usd: Infinity, tokens: Infinity, turns: Infinity, seconds: Infinity, agents: Infinity };

/** The limits of a role, or under "" of the team. */
export function budgetOf(state: State, role: string): Budget {
  return { ...(role ? NO_LIMIT : defaults(state)), ...stated(state, role) };
}

function stated(state: State, role: string): Partial<Budget> {
  const limits = { ...(role ? state.roles.get(role)?.limits : state.plan.limits), ...state.raised.get(role) };
  return Object.fromEntries(Object.entries(limits).filter(([name, value]) => name in NO_LIMIT && value !== undefined));
}

function defaults({ tasks, plan }: State): Budget {
  const size = 2 + Math.min(tasks.size, plan.tasks.length + ADDED_TASKS_COUNTED);
  return { usd: 10 * size, tokens: 20_000_000 * size, turns: 40 * size, seconds: 3600 * size, agents: 4 };
}

export function spentOf(state: State, role: string): Omit<Budget, "agents"> {
  const { usd, estimatedUsd, tokens, turns, seconds } = role ? (state.spendByRole.get(role) ?? noSpend()) : state.spend;
  const running = role ? [...state.working].filter((member) => member.role === role) : [];
  const sofar = running.reduce((sum, { turn }) => sum + (state.clock.now - (turn?.startedAt ?? 0)) / 1000, seconds);
  // An estimate counts only against a limit that the user set.
  const paid = stated(state, role).usd === undefined ? usd - estimatedUsd : usd;
  return { usd: paid, tokens, turns, seconds: role ? sofar : state.clock.worked / 1000 };
}
