import { refuse } from "../core/refusal.ts";
import { choiceKey } from "../core/tally.ts";
import type { Draft, Setting } from "./draft.ts";
import { teamName } from "./names.ts";
import type { TeamRequest } from "./request.ts";
import { requireRole } from "./roster.ts";

/** One role, alone. */
export function askDraft(name: string, goal: string, setting: Setting): Draft {
  const role = requireRole(name, setting, refuse);
  const tasks = [{ id: "ask", do: goal, after: [], role }];
  return { team: teamName(setting.request.name, goal), goal, source: `ask ${role}`, tasks, branch: false };
}

export function debateDraft(debate: NonNullable<TeamRequest["debate"]>, question: string, setting: Setting): Draft {
  const { options, positions = [], agents = [] } = debate;
  if (options.length > 0 && new Set(options.map(choiceKey)).size < Math.max(2, options.length))
    refuse("Give two or more different --option values, or none to let the debaters name their own.");
  const named = Math.max(positions.length, agents.length);
  const count = debate.debaters ?? (positions.length > 1 ? named : Math.max(named, 3));
  if (count < named)
    refuse(`There are more positions or agents than the ${count} debaters. Raise --debaters to ${named}.`);
  const members = Array.from({ length: count }, (_, index) => {
    const agent = agents[index % agents.length];
    return { name: `debater-${index + 1}`, role: "debater", player: agent ? { agent } : undefined };
  });
  const debaters = members.map(({ name, role }, index) => ({ member: name, role, position: positions[index] }));
  const tasks = [{ id: "debate", do: question, after: [], debate: { question, options, debaters } }];
  return {
    team: teamName(setting.request.name, question),
    goal: question,
    source: "debate",
    tasks,
    members,
    branch: false,
  };
}
