import type { Topology } from "../../core/plan.ts";
import { oneLine } from "../squad-text.ts";

/** A request that is ready to proceed. */
export interface SpawnRequest {
  task: string;
  pattern: string;
  topology: Topology;
  /** Why the design phase was cut short, which may be empty. Absent after a full one. */
  shortCircuit?: string;
  /** A folder of the repository, in which each agent gets a folder for its documents. */
  output?: string;
  agents: RequestedAgent[];
  /** An empty `agents` means all of them. */
  existingSkills: { name: string; agents: string[] }[];
  missingSkills: { name: string; spec: string }[];
  tasks: RequestedTask[];
}

export interface RequestedAgent {
  name: string;
  type: string;
  /** Absent for `default`. */
  model?: string;
  role: string;
  owns?: string[];
  /** Replaces its folder under the request's `output`. */
  output?: string;
}

export interface RequestedTask {
  id: string;
  description: string;
  owner: string;
  blockedBy: string[];
  /** A remark, which constrains nothing. */
  parallelWith: string[];
}

export const TITLE = "SPAWN REQUEST";

export function writeSpawnRequest(request: SpawnRequest): string {
  const { shortCircuit } = request;
  const design = shortCircuit === undefined ? "FULL" : `SHORT-CIRCUITED${shortCircuit && ` -- ${shortCircuit}`}`;
  const lines = [
    TITLE,
    "=".repeat(TITLE.length),
    ...field("Task", request.task),
    ...field("Pattern", request.pattern),
    ...field("Topology", request.topology),
    ...field("Design phase", design),
    ...field("Output", request.output),
    "",
    "AGENTS REQUESTED:",
    ...request.agents.flatMap(agentLines),
    "",
    "SKILLS NEEDED:",
    ...request.existingSkills.flatMap(({ name, agents }) =>
      field("- Existing", agents.length > 0 ? `${name} -> assigned to ${agents.join(", ")}` : name),
    ),
    ...request.missingSkills.flatMap(({ name, spec }) => field("- Missing", spec ? `${name} -> ${spec}` : name)),
    "",
    "TASK GRAPH:",
    ...request.tasks.flatMap(taskLines),
    "",
    "READY TO PROCEED: YES",
  ];
  return `${lines.join("\n")}\n`;
}

function field(label: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`${label}: ${oneLine(value)}`];
}

function agentLines(agent: RequestedAgent, index: number): string[] {
  return [
    ...field(`${index + 1}. Name`, agent.name),
    ...field("   Type", agent.type),
    ...field("   Model", agent.model ?? "default"),
    ...field("   Role", agent.role),
    ...field("   Owns", agent.owns && (agent.owns.join(", ") || "none")),
    ...field("   Output", agent.output),
  ];
}

function taskLines({ id, description, owner, blockedBy, parallelWith }: RequestedTask): string[] {
  const note = (label: string, ids: string[]): string => (ids.length > 0 ? ` (${label}: ${ids.join(", ")})` : "");
  const notes = note("blocked by", blockedBy) + note("parallel with", parallelWith);
  return field(`Task ${id}`, `${description} -> Owner: ${owner}${notes}`);
}
