import { listNames } from "../core/lookup.ts";
import type { SpawnRequest } from "../formats/spawn-request.ts";

const WORKERS_LISTED = 4;

/** What the lead needs in order to judge a large request, at a size that does not grow with the squad. */
export function spawnDigest({
  task,
  pattern,
  topology,
  agents,
  tasks,
  missingSkills,
}: SpawnRequest): string | undefined {
  if (agents.length <= WORKERS_LISTED) return undefined;
  const kinds = Map.groupBy(agents, ({ type, model }) => (model ? `${type} on ${model}` : type));
  const unscoped = agents.filter(({ owns }) => !owns).length;
  return [
    `Task: ${task}`,
    `${agents.length} workers and ${tasks.length} tasks, as ${pattern} (${topology}): ${listNames([...kinds].map(([kind, all]) => `${all.length} × ${kind}`))}`,
    `They own: ${listNames(foldersOf(agents.flatMap(({ owns = [] }) => owns)), 12)}${unscoped > 0 ? `; ${unscoped} have no scope` : ""}`,
    ...missingSkills.map(({ name, spec }) => `Drafted skill ${name}: ${spec}`),
  ].join("\n");
}

/** The paths, or the folders that hold them, as deep as a few entries allow. */
function foldersOf(paths: string[]): Set<string> {
  const at = (depth: number): Set<string> => new Set(paths.map((path) => path.split(/(?<=\/)/, depth).join("")));
  return [9, 3, 2].map(at).find(({ size }) => size <= WORKERS_LISTED) ?? at(1);
}
