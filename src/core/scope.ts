import picomatch from "picomatch";
import type { Change } from "./change.ts";
import { reaches } from "./graph.ts";
import { getTask, lineage } from "./lookup.ts";
import { excluded, included, isGlob, isWithin, rootOf, scopeRoots } from "./patterns.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";
import { isTestFile } from "./test-files.ts";

const DOCUMENT = /\.(md|markdown|rst|adoc)$|(^|\/)docs?\/.*\.(txt|png|jpe?g|gif|svg|pdf|jsonl|csv)$/i;

export function isDocument(path: string): boolean {
  return DOCUMENT.test(path) && !isTestFile(path);
}

function matches(pattern: string, path: string): boolean {
  // Literal first: `pages/[id].tsx` is a file's name before it is a glob.
  return (
    isWithin(path, pattern) || (isGlob(pattern) && picomatch.isMatch(path, [pattern, `${pattern}/**`], { dot: true }))
  );
}

/** How narrowly the scope names the path. -1 when it does not cover it. */
export function grip(owns: string[], path: string): number {
  if (excluded(owns).some((pattern) => matches(pattern, path))) return -1;
  const narrowness = (pattern: string): number =>
    isWithin(path, pattern) ? pattern.length * 2 : rootOf(pattern).length * 2 + 1;
  const covering = included(owns).filter((pattern) => matches(pattern, path));
  return Math.max(-1, ...covering.map(narrowness));
}

/** Why the task may not change the path, if it may not. */
export function trespass(state: State, task: Task, path: string): string | undefined {
  if (task.spec.merge || grip(task.granted, path) >= 0) return undefined;
  const { owns } = task.spec;
  const own = owns ? grip(owns, path) : -1;
  const regressionTest = task.faulty !== undefined && isTestFile(path);
  if (owns && own < 0 && !regressionTest) return "outside your scope";
  const parts = path.split("/");
  const roots = ["", ...parts.map((_, end) => parts.slice(0, end + 1).join("/"))];
  const narrower = roots.filter((root) => root.length * 2 + 1 > own).flatMap((root) => state.owners.get(root) ?? []);
  const rival = narrower.find((other) => grip(other.spec.owns ?? [], path) > own && overlap(state, task, other));
  return rival && `owned by task ${rival.id}`;
}

/** The changes that the task may not land, each with the reason. */
export function violations(state: State, task: Task, changes: Change[]): string[] {
  return changes.flatMap((change) => {
    const reason = addsOwnDependency(task, change) ? undefined : trespass(state, task, change.path);
    return reason ? [`${change.path} (${change.kind}): ${reason}`] : [];
  });
}

function addsOwnDependency({ spec }: Task, { path, dependencies, kind }: Change): boolean {
  if (!dependencies || kind === "deleted") return false;
  const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
  return !spec.owns || [...scopeRoots(spec.owns)].some((root) => isWithin(root, folder) || isWithin(folder, root));
}

/** Whether the two tasks could be under way at the same time. */
function overlap(state: State, task: Task, other: Task): boolean {
  if (other === task || other.spec.done || other.status === "skipped" || other.spec.repo !== task.spec.repo)
    return false;
  if (other.member !== undefined && other.spec.member === task.member) return false;
  if ((other.finishedSeq ?? Number.POSITIVE_INFINITY) < task.addedSeq) return false;
  if (lineage(state, task).includes(other) || lineage(state, other).includes(task)) return false;
  const [earlier, later] = other.finishedSeq === undefined ? [task, other] : [other, task];
  const before = (id: string): string[] => {
    const each = getTask(state, id);
    const upstream = lineage(state, each).flatMap(({ spec }) => spec.after);
    return id === later.id ? upstream : [...upstream, ...each.children];
  };
  return !reaches(later.id, earlier.id, before);
}
