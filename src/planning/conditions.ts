import { splitReference } from "../core/conditions.ts";
import type { Condition, JsonSchema } from "../core/plan.ts";
import type { PresetTask } from "../formats/preset-schema.ts";
import type { RoleLibrary } from "../formats/roles.ts";
import { suggest } from "../formats/spelling.ts";
import { isMap } from "../formats/validate.ts";

/** A task among its neighbours, inside the group that `outer` places. */
export interface Place {
  task: PresetTask;
  neighbours: Map<string, PresetTask>;
  /** `<task>/<its ancestor>` pairs found so far among the neighbours, so that a long chain is walked once. */
  descents: Set<string>;
  outer?: Place;
}

/** What the runtime knows of every task, whatever its result. */
const OWN_FIELDS = ["status", "findings"];

/** The task of that id, if it has finished whenever the task at `place` starts. */
export function upstream(place: Place | undefined, id: string): PresetTask | undefined {
  if (!place) return undefined;
  if (!place.neighbours.has(id)) return upstream(place.outer, id);
  const awaited = new Set(place.task.after);
  for (const each of awaited) {
    if (each === id || place.descents.has(`${each}/${id}`)) {
      place.descents.add(`${place.task.id}/${id}`);
      return place.neighbours.get(id);
    }
    for (const next of place.neighbours.get(each)?.after ?? []) awaited.add(next);
  }
  return undefined;
}

/** Why an entry of a condition could never mean what it says. `find` gives the tasks that it may name. */
export function conditionProblem(
  key: string,
  values: Condition[string],
  find: (id: string) => PresetTask | undefined,
  roles: RoleLibrary,
): string | undefined {
  const [id, field] = splitReference(key);
  if (!key.includes(".") || !id || !field)
    return `"${key}" names no field of a task. Write it like "assess.risk" or "build.status".`;
  const task = find(id);
  if (!task)
    return `"${key}" reads the task "${id}", which is not finished by then. Check the id, or add it to "after".`;
  const fields = propertiesOf(task.result ?? (task.role ? roles.find(task.role)?.runtime.result : undefined));
  if (!fields || task.each || OWN_FIELDS.includes(field)) return undefined;
  const schema = fields[field];
  if (!isMap(schema))
    return `The result of "${id}" has no field "${field}". ${suggest(field, [...Object.keys(fields), ...OWN_FIELDS])}`;
  const choices = schema.type === "array" ? ["some"] : schema.type === "boolean" ? [true, false] : schema.enum;
  if (!Array.isArray(choices)) return undefined;
  const known = [...choices, "none"].map((choice) => String(choice).toLowerCase());
  const never = values.map(String).find((value) => !known.includes(value.toLowerCase()));
  return never && `"${key}" is never "${never}". ${suggest(never, known)}`;
}

function propertiesOf(schema: JsonSchema | undefined): Record<string, unknown> | undefined {
  return isMap(schema?.properties) ? schema.properties : undefined;
}
