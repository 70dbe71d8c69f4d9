// Turns what leaders and the user ask for into members, roles and tasks.
import { basename, dirname } from "node:path";
import type { z } from "zod";
import { spawnDigest } from "../briefs/spawn-digest.ts";
import type { Action } from "../core/decide.ts";
import { findMember, getMember, getRole, listNames } from "../core/lookup.ts";
import type { Member } from "../core/member.ts";
import type { Role, Skill, TaskSpec, Writes } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import {
  assignedSkills,
  compileSpawnRequest,
  isDrafted,
  readSpawnRequest,
  writeSpawnRequest,
} from "../formats/spawn-request.ts";
import type { taskInput } from "./inputs.ts";

export function taskOf(
  state: State,
  { role: asked, review, after = [], ...task }: z.output<typeof taskInput>,
): TaskSpec {
  const role = asked ?? findMember(state, task.member ?? "")?.role ?? "engineer";
  const leadsSquad = getRole(state, role).leads === "squad";
  const escapes = task.owns?.find((path) => /^\/|(^|\/)\.\.(\/|$)/.test(path));
  if (escapes) refuse(`Task "${task.id}" owns ${escapes}. Give paths from the repository's top folder.`);
  return {
    ...task,
    role,
    after,
    squad: task.squad ?? (leadsSquad ? task.id : undefined),
    review: review?.map((reviewer) => ({ role: findMember(state, reviewer)?.role ?? reviewer })),
    open: task.member === undefined,
  };
}

export function draftedRole(state: State, name: string, prompt: string, writes: Writes = "code"): Role {
  if (!/^[a-z][a-z0-9-]{0,63}$/.test(name))
    refuse(`"${name}" cannot name a role. Use lower-case letters, digits and "-".`);
  const description = prompt.trim().split(/(?<=\.)\s|\n/, 1)[0] ?? "";
  return { name, description, prompt, writes, skills: [], player: getRole(state, "engineer").player };
}

export function debateOf(
  state: State,
  input: { question: string; options?: string[]; members?: string[]; positions?: string[] },
): TaskSpec {
  let number = 1;
  while (state.tasks.has(`debate-${number}`)) number++;
  const id = `debate-${number}`;
  const known = input.members?.map((name) => getMember(state, name));
  const unfit = known?.find(({ role, retired }) => retired || getRole(state, role).leads);
  if (unfit)
    refuse(
      `${unfit.name} ${unfit.retired ? "has been wound down" : "leads"}, and so cannot debate. Name other members, or leave out members.`,
    );
  if (known && new Set(known).size < known.length) refuse("A member can have only one voice. Name each once.");
  const sides = input.positions?.length ?? 0;
  if (known && sides > known.length) refuse(`There are ${sides} positions for ${known.length} members. Give one each.`);
  const cast =
    known ??
    Array.from({ length: sides > 1 ? sides : 3 }, (_, index) => ({ name: `${id}-${index + 1}`, role: "debater" }));
  const debaters = cast.map(({ name, role }, index) => ({ member: name, role, position: input.positions?.[index] }));
  return {
    id,
    do: input.question,
    after: [],
    debate: { question: input.question, options: input.options ?? [], debaters },
  };
}

export function spawnOf(state: State, leader: Member, text: string): Action {
  const request = readSpawnRequest(text);
  const { members, tasks, squad } = compileSpawnRequest(request, leader.squad ?? leader.name);
  const lead = members.find(({ role }) => getRole(state, role).leads);
  if (lead) refuse(`${lead.name} is a ${lead.role}, but a squad's workers lead nothing. Give it another Type.`);
  const undrafted = request.missingSkills.find((skill) => !isDrafted(skill));
  if (undrafted)
    refuse(
      `Draft the missing skill first: "- Missing: ${undrafted.name} -> <its instructions>". Workers get those words.`,
    );
  const joining = members
    // A later phase may name the workers of an earlier one.
    .filter(({ name }) => findMember(state, name)?.squad !== squad.name)
    .map((member) => ({
      ...member,
      skills: assignedSkills(request, member.name).map((name) => getSkill(state, name)),
    }));
  return {
    type: "requestSpawn",
    staffing: { members: joining, tasks, squad },
    written: writeSpawnRequest(request),
    digest: spawnDigest(request),
  };
}

/** By its name or its folder's, with or without a plugin's prefix. */
function getSkill({ plan: { skills = [] } }: State, wanted: string): Skill {
  const key = wanted.toLowerCase().replace(/^.*[:/]/, "");
  const found = skills.find(({ name, file }) =>
    [name, basename(dirname(file))].some((each) => each.toLowerCase() === key),
  );
  const known = listNames(skills.map(({ name }) => name));
  return found ?? refuse(`There is no skill "${wanted}". Draft it under "Missing", or use one of: ${known}.`);
}
