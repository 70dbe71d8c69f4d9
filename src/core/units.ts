import { inOrder } from "./graph.ts";
import type { TaskSpec } from "./plan.ts";
import { refuse } from "./refusal.ts";

/** A piece of work as a planner reports it. */
interface Unit {
  unit_slug: string;
  description: string;
  depends_on?: string[];
  acceptance_criteria?: string[];
  files_in_scope?: string[];
  merge_order?: number;
  skeptic_strategy?: keyof NonNullable<TaskSpec["strategies"]>;
}

/** A user's own role may report units under any schema, or none. */
function isUnit(value: unknown): value is Unit {
  const { unit_slug, description, depends_on = [], acceptance_criteria = [], files_in_scope = [] } = Object(value);
  const lists = [[unit_slug, description], depends_on, acceptance_criteria, files_in_scope];
  return lists.every((list) => Array.isArray(list) && list.every((item) => typeof item === "string"));
}

/**
 * Turns units into tasks like `template`. Units to be reviewed together are held back, with all that builds on them,
 * and land through one last task whose reviewers see the combined diff.
 */
export function unitTasks(template: TaskSpec, units: unknown): TaskSpec[] {
  if (!Array.isArray(units) || !units.every(isUnit)) {
    refuse(
      "Each unit needs a unit_slug and a description, and its depends_on, acceptance_criteria and files_in_scope are lists of strings.",
    );
  }
  const { role, checks, review, strategies = {}, planFirst } = template;
  const nodes = units
    .toSorted((one, other) => (one.merge_order ?? 0) - (other.merge_order ?? 0))
    .map((unit) => ({ id: unit.unit_slug, after: unit.depends_on ?? [], unit }));
  const held = new Set<string>();
  const tasks = inOrder(nodes).map(({ id, after, unit }): TaskSpec => {
    const { skeptic_strategy: strategy = "per-unit", files_in_scope: files } = unit;
    if (strategy === "integration" || after.some((earlier) => held.has(earlier))) held.add(id);
    return {
      id,
      do: `${unit.description}\n\n${template.do}`,
      after,
      role,
      checks,
      planFirst,
      criteria: unit.acceptance_criteria,
      owns: files?.length ? files : undefined,
      review: strategy === "integration" ? [] : (strategies[strategy] ?? review),
      hold: held.has(id),
      reviewLater: strategy === "integration" ? (strategies.integration ?? review) : undefined,
    };
  });
  if (held.size === 0) return tasks;
  const integration: TaskSpec = {
    id: `integration${held.has("integration") ? "-of-units" : ""}`,
    do: `Your workspace holds the units ${[...held].join(", ")} together. Check that they fit at their shared interfaces, and fix what does not. They are reviewed and land as one change.`,
    after: [...held],
    criteria: tasks.flatMap(({ id, criteria = [] }) => (held.has(id) ? criteria : [])),
    role,
    checks,
    review: strategies.integration ?? review,
  };
  return [...tasks, integration];
}
