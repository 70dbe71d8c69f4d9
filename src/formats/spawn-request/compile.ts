import type { MemberSpec, Squad, TaskSpec } from "../../core/plan.ts";
import type { RequestedAgent, SpawnRequest } from "./request.ts";

export interface CompiledSquad {
  members: MemberSpec[];
  /** Their ids are the request's numbers. */
  tasks: TaskSpec[];
  /** It has no leader: a running squad leader adds itself. */
  squad: Squad;
}

/** The roles that stand in for Claude Code's built-in agent types. */
const BUILT_IN = new Map([
  ["general-purpose", "engineer"],
  ["explore", "investigator"],
  ["plan", "architect"],
]);

export function compileSpawnRequest(request: SpawnRequest, squad: string): CompiledSquad {
  const scopes = new Map(request.agents.map((agent) => [agent.name, scopeOf(agent, request)]));
  return {
    members: request.agents.map((agent) => memberOf(agent, request, squad)),
    tasks: request.tasks.map(({ id, description, owner, blockedBy }) => ({
      id,
      do: description,
      after: blockedBy,
      member: owner,
      squad,
      ...scopes.get(owner),
    })),
    squad: { name: squad, topology: request.topology, workers: request.agents.map(({ name }) => name) },
  };
}

/** The existing skills that the request gives to one of its agents. */
export function assignedSkills(request: SpawnRequest, agent: string): string[] {
  const assigned = request.existingSkills.filter(({ agents }) => agents.length === 0 || agents.includes(agent));
  return assigned.map(({ name }) => name);
}

/** Whether a missing skill comes with its instructions, and not only with the name of a tool that could write them. */
export function isDrafted({ spec }: SpawnRequest["missingSkills"][number]): boolean {
  return !/^\W*(create\b.{0,20}skill-creator\S*)?$/i.test(spec);
}

function memberOf(agent: RequestedAgent, request: SpawnRequest, squad: string): MemberSpec {
  const skills = assignedSkills(request, agent.name);
  const output = outputOf(agent, request);
  const purpose = [
    agent.role,
    ...(skills.length > 0 ? [`Use these skills: ${skills.join(", ")}.`] : []),
    ...request.missingSkills
      .filter(isDrafted)
      .map(({ name, spec }) => `The skill ${name}, drafted for your squad: ${spec}`),
    ...(output ? [`Put the documents that you write in ${output}`] : []),
  ].join("\n");
  return {
    name: agent.name,
    role: roleOf(agent),
    squad,
    purpose,
    ...(agent.model && { player: { model: agent.model } }),
  };
}

function roleOf({ type }: RequestedAgent): string {
  const name = type.slice(type.lastIndexOf(":") + 1).toLowerCase();
  return BUILT_IN.get(name) ?? name;
}

function outputOf(agent: RequestedAgent, request: SpawnRequest): string | undefined {
  return agent.output ?? (request.output && `${request.output.replace(/\/$/, "")}/${agent.name}/`);
}

function scopeOf(agent: RequestedAgent, request: SpawnRequest): Pick<TaskSpec, "role" | "owns" | "writes"> {
  const role = roleOf(agent);
  if (!agent.owns) return { role };
  const output = outputOf(agent, request);
  const owns = output ? [...agent.owns, output] : agent.owns;
  return owns.length > 0 ? { role, owns } : { role, writes: "nothing" };
}
