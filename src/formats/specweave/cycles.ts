import type { Step } from "./dependencies.ts";
import type { ListedTask } from "./task-list.ts";

/** A task's part in a test-first cycle. Failing tests cannot land, so a cycle lands as a whole, with its last task. */
export interface Part {
  role: "red" | "green" | "refactor" | "engineer";

  held?: boolean;
  /** The held tasks that land with it. */
  lands?: ListedTask[];
}

export interface Cycles {
  /** With each RED moved down to its GREEN, and a GREEN added where a RED has none. */
  steps: Step[];
  parts: Map<ListedTask, Part>;
  added: Set<ListedTask>;
  /** A finished RED has an open GREEN, so the tests fail at the start. */
  startsRed: boolean;
}

/** How many tasks further down a RED's GREEN is looked for, unless the GREEN names it. */
const REACH = 50;

/** A cycle stays within one repository. */
export function planCycles(ordered: Step[], repoOf: (task: ListedTask) => string | undefined): Cycles {
  const dependants = Map.groupBy(
    ordered.flatMap((step) => step.needs.map((need) => ({ need, task: step.task }))),
    ({ need }) => need,
  );
  const naming = (task: ListedTask): ListedTask[] => (dependants.get(task) ?? []).map((each) => each.task);
  const greens = new Map<ListedTask, ListedTask>();
  const added = new Set<ListedTask>();
  const steps = ordered.flatMap((step, at): Step[] => {
    const red = step.task;
    if (red.phase !== "red" || red.status === "shelved") return [step];
    const beside = (task: ListedTask): boolean => repoOf(task) === repoOf(red);
    const later = ordered.slice(at + 1, at + 1 + REACH).map(({ task }) => task);
    const green = findGreen(red, naming(red).filter(beside), later.filter(beside));
    if (green?.status === "open") greens.set(red, green);
    if (red.status === "done" || (green && green.status !== "shelved")) return [step];
    const task: ListedTask = {
      ...red,
      id: `${red.id}-green`,
      title: `Make the tests of ${red.id} pass.`,
      body: "",
      phase: "green",
    };
    added.add(task);
    greens.set(red, task);
    return [step, { task, needs: [red], inOrder: true }];
  });

  const places = new Map(steps.map(({ task }, at) => [task, at]));
  const placeOf = (task: ListedTask): number => places.get(task) ?? 0;
  for (const [red, green] of [...greens].reverse()) {
    const first = naming(red).reduce((least, task) => Math.min(least, placeOf(task)), placeOf(green));
    if (red.status === "open") places.set(red, first);
  }
  steps.sort((a, b) => placeOf(a.task) - placeOf(b.task));
  const overdue = [...greens].flatMap(([red, green]) => (red.status === "done" ? [green] : []));
  const open = steps.map(({ task }) => task).filter(({ status }) => status === "open");
  const parts = [...Map.groupBy(open, repoOf)].flatMap(([repo, tasks]) => [
    ...assignParts(tasks, greens, new Set(overdue.filter((green) => repoOf(green) === repo))),
  ]);
  return { steps, added, startsRed: overdue.length > 0, parts: new Map(parts) };
}

/** The GREEN that names it, or shares a criterion with it, or comes next; then an unmarked task that does. */
function findGreen(red: ListedTask, naming: ListedTask[], later: ListedTask[]): ListedTask | undefined {
  const isGreen = ({ phase }: ListedTask): boolean => phase === "green";
  const firstGreen = later.findIndex(isGreen);
  const nextCycle = later.findIndex(({ phase }, at) => phase === "red" && at > firstGreen && firstGreen >= 0);
  const near = nextCycle < 0 ? later : later.slice(0, nextCycle);
  const sharing = near.filter(({ criteria }) => criteria.some((id) => red.criteria.includes(id)));
  const unmarked = ({ phase }: ListedTask): boolean => phase === undefined;
  return (
    naming.find(isGreen) ??
    sharing.find(isGreen) ??
    near.find(isGreen) ??
    naming.find(unmarked) ??
    sharing.find(unmarked)
  );
}

/** `awaited` holds the GREENs without which the tests fail. */
function assignParts(
  open: ListedTask[],
  greens: Map<ListedTask, ListedTask>,
  awaited: Set<ListedTask>,
): Map<ListedTask, Part> {
  const paired = new Set(greens.values());
  const parts = new Map<ListedTask, Part>();
  let held: ListedTask[] = [];
  open.forEach((task, at) => {
    const failing = awaited.size > 0 || held.length > 0;
    const green = greens.get(task);
    if (green) awaited.add(green);
    awaited.delete(task);
    if (!failing && !green) {
      if (task.phase === "refactor") parts.set(task, { role: "refactor" });
      return;
    }
    // Several GREENs may share one RED's tests.
    const next = open[at + 1];
    const goesOn = awaited.size > 0 || (next?.phase === "green" && !paired.has(next));
    const role = green ? "red" : task.phase === "green" ? "green" : "engineer";
    parts.set(task, goesOn ? { role, held: true } : { role, lands: held });
    if (goesOn) held.push(task);
    else held = [];
  });
  return parts;
}
