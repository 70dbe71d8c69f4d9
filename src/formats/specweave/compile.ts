import type { Entry, TaskSpec } from "../../core/plan.ts";
import { TEST_GLOBS } from "../../core/test-files.ts";
import { type Part, planCycles } from "./cycles.ts";
import { linkSteps, orderTasks } from "./dependencies.ts";
import type { Increment } from "./increments.ts";
import type { ListedTask } from "./task-list.ts";

export interface Options {
  /** Unmarked tasks are written test first. */
  tdd: boolean;
  /** No two open tasks overlap. */
  oneAtATime: boolean;
  /** RED must prove that its tests fail and may write only tests, and GREEN may write none. */
  strict: boolean;
  repoOf(task: ListedTask): string | undefined;
  /** What records the task as finished, if anything can. */
  tick(task: ListedTask): Entry[];
}

const TEST_FIRST = "Each change in behaviour has a test, written first and seen to fail.";
const SCOPES: Partial<Record<Part["role"], string[]>> = {
  red: TEST_GLOBS,
  green: ["**", ...TEST_GLOBS.map((glob) => `!${glob}`)],
};

/** `repair` says that the tests of a finished RED fail until the team has done its GREEN. */
export function compileIncrement(increment: Increment, options: Options): { tasks: TaskSpec[]; repair: boolean } {
  const { steps, parts, added, startsRed } = planCycles(orderTasks(increment.file, increment.tasks), options.repoOf);
  const links = linkSteps(steps, (task) => parts.has(task) || (options.oneAtATime && task.status === "open"));

  const tasks = steps.map(({ task }): TaskSpec => {
    const common = { id: task.id, after: links.get(task) ?? [], repo: options.repoOf(task) };
    if (task.status !== "open") {
      return {
        ...common,
        do: task.status === "done" ? task.title : `Set aside: ${task.title}`,
        role: "engineer",
        done: true,
      };
    }
    const part = parts.get(task) ?? { role: "engineer" };
    const criteria = task.criteria.map((id) => [id, increment.spec.criteria.get(id)?.text].filter(Boolean).join(": "));
    const landing = [...(part.lands ?? []), task].filter((each) => !added.has(each));
    return {
      ...common,
      do: `${task.title}\n\n${task.body}`.trim() || task.id,
      role: part.role,
      criteria: options.tdd && !parts.has(task) ? [...criteria, TEST_FIRST] : criteria,
      owns: options.strict ? SCOPES[part.role] : undefined,
      ...(part.held
        ? heldGates(part, options)
        : { review: [{ role: "grill" }], records: landing.flatMap(options.tick) }),
    };
  });
  return { tasks, repair: startsRed };
}

/** Checks cannot pass in the middle of a cycle. Its last task answers for all of it. */
function heldGates({ role }: Part, { strict }: Options): Partial<TaskSpec> {
  return strict && role === "red" ? { red: true } : { hold: true, checks: [] };
}
