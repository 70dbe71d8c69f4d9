import path from "node:path";
import { Refusal, refuse } from "../core/refusal.ts";
import { readText } from "../formats/files.ts";
import {
  assignedSkills,
  compileSpawnRequest,
  isDrafted,
  readSpawnRequest,
  type SpawnRequest,
} from "../formats/spawn-request.ts";
import type { Draft, Setting } from "./draft.ts";
import { teamName } from "./names.ts";
import { requireRole } from "./roster.ts";

/** The squad that a SPAWN REQUEST in a file asks for. */
export function spawnDraft(file: string, setting: Setting): Draft {
  const { request: flags, warnings } = setting;
  if (flags.preset || flags.increment)
    refuse("--spawn-request gives the whole team. Leave out --preset and --increment.");
  const request = readRequestFile(file, flags.cwd);
  const goal = flags.goal?.trim() || request.task;
  const team = teamName(flags.name, goal);
  const { members, tasks, squad } = compileSpawnRequest(request, team);
  const roleOf = (role = ""): string => requireRole(role, setting, (cause) => refuse(`${file}: ${cause}`));
  for (const skill of request.missingSkills) {
    const given = isDrafted(skill) ? `so members get this draft: ${skill.spec}\n` : "and gives no draft of it. ";
    warnings.push(
      `${file} lacks the skill "${skill.name}", ${given}To add it, write .claude/skills/${skill.name}/SKILL.md.`,
    );
  }
  return {
    team,
    goal,
    source: file,
    tasks: tasks.map((task) => ({ ...task, role: roleOf(task.role) })),
    members: members.map((member) => ({
      ...member,
      role: roleOf(member.role),
      skills: setting.findSkills(assignedSkills(request, member.name)),
    })),
    squads: [squad],
  };
}

function readRequestFile(file: string, cwd: string): SpawnRequest {
  const text = readText(path.resolve(cwd, file)) ?? refuse(`--spawn-request: ${file} does not exist. Check the path.`);
  try {
    return readSpawnRequest(text);
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`${file}: ${error.message}`) : error;
  }
}
