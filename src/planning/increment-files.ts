import { existsSync } from "node:fs";
import path from "node:path";
import type { Entry, TaskSpec } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { INCREMENTS, type Increment, listIncrements, loadIncrement } from "../formats/specweave/increments.ts";
import type { ListedTask } from "../formats/specweave/task-list.ts";
import { apply } from "../formats/specweave/tick.ts";
import { allTasks, type Setting } from "./draft.ts";

type Place = Pick<Setting, "checkout" | "repo">;

/** Where an increment's ticks go in one repository. */
export interface Home {
  /** From the repository's root. Absent if git ignores it. */
  folder?: string;
  /** Puts the increment on the team branch, if it is not there from the start. */
  step?: TaskSpec;
}

/** The increment where the user keeps it. What they have not committed lands first, so that there is a file to tick. */
export function homeInPlace(increment: Increment, place: Place, warnings: string[]): Home {
  const { root, files, uncommitted } = place.checkout;
  const folder = path.relative(root, path.dirname(increment.file));
  if (![files, uncommitted].some((list) => list.includes(`${folder}/tasks.md`))) {
    warnings.push(`Git does not track ${folder}, so finished tasks will not be ticked. Commit it to have them ticked.`);
    return {};
  }
  const changed = Object.entries(increment.files).filter(([name]) => uncommitted.includes(`${folder}/${name}`));
  if (changed.length === 0 || place.repo.uncommitted) return { folder };
  warnings.push(
    `${folder} is not committed as it stands, so the team lands a copy first. Move or stash yours before you merge.`,
  );
  return { folder, step: filesStep(folder, place, Object.fromEntries(changed)) };
}

/** A child repository's own copy of the umbrella's increment, with its tasks alone. Its ticks count as the umbrella's. */
export function homeInChild(increment: Increment, own: ListedTask[], place: Place, warnings: string[]): Home {
  const { name, files } = increment;
  if (listIncrements(place.checkout.root).includes(name)) {
    const copy = loadIncrement(place.checkout.root, name);
    const statuses = new Map(copy.tasks.map(({ id, status }) => [id, status]));
    for (const task of own.filter(({ status }) => status === "open")) {
      task.status =
        statuses.get(task.id) ?? refuse(`${copy.file} lacks ${task.id} of the umbrella's increment. Add it there.`);
    }
    return homeInPlace(copy, place, warnings);
  }
  const folder = `${INCREMENTS}/${name}`;
  const text = files["tasks.md"] ?? "";
  const kept = new Set(own);
  // Tasks that have no ids are known by their places, so none of them can go.
  const others = increment.tasks.filter((task) => !kept.has(task) && text.slice(...task.span).includes(task.id));
  const cuts = others.map(({ span: [start, end] }) => ({ start, length: end - start, text: "" }));
  return { folder, step: filesStep(folder, place, { ...files, "tasks.md": apply(text, cuts) }) };
}

/** Lands an increment's files, and a config where the repository has no SpecWeave folder yet. */
export function filesStep(folder: string, { checkout, repo }: Place, files: Record<string, string>): TaskSpec {
  const records = Object.entries(files).map(
    ([name, text]): Entry => ({ kind: "file", path: `${folder}/${name}`, text }),
  );
  const isChild = repo.name !== ".";
  if (isChild && !existsSync(path.join(checkout.root, ".specweave"))) {
    const text = `${JSON.stringify({ project: { name: path.basename(repo.name) } }, null, 2)}\n`;
    records.push({ kind: "file", path: ".specweave/config.json", text });
  }
  return {
    id: isChild ? `increment-${repo.name.replace(/^repositories\//, "").replaceAll("/", "-")}` : "increment",
    do: `Add ${folder}.`,
    after: [],
    repo: isChild ? repo.name : undefined,
    checks: [],
    records,
  };
}

/** The files that hold the statuses and criteria of the increments that these tasks tick. */
export function progressFiles(tasks: TaskSpec[]): string[] {
  const entries = allTasks(tasks).flatMap(({ records = [] }) => records);
  const folders = new Set(entries.flatMap((entry) => (entry.kind === "tick" ? entry.increment : [])));
  return [...folders].flatMap((folder) => ["tasks.md", "spec.md", "metadata.json"].map((name) => `${folder}/${name}`));
}

/** Puts `step` before the open tasks of its repository. */
export function startAfter(step: TaskSpec, tasks: TaskSpec[]): TaskSpec[] {
  const waiting = new Set(tasks.filter((task) => !task.done && task.repo === step.repo).map(({ id }) => id));
  if (waiting.size === 0) return tasks;
  const isFirst = (task: TaskSpec): boolean =>
    waiting.has(task.id) && !task.after.some((id) => waiting.has(id) || id === step.id);
  return [step, ...tasks.map((task) => (isFirst(task) ? { ...task, after: [...task.after, step.id] } : task))];
}
