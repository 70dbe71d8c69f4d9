import type { Condition } from "../core/plan.ts";
import type { PresetTask } from "./preset-schema.ts";
import type { PresetFile } from "./presets.ts";

const FLAGS = {
  red: "must add failing tests",
  hold: "lands with its dependant",
  planFirst: "needs its plan approved",
  onDemand: "wakes its member only if a gate fails",
  open: "waits to be claimed",
  debate: "a debate",
};

/** A preset as text. Tasks of one step can run side by side, and `←` names what a task waits for. */
export function drawPreset({ name, file, preset }: PresetFile): string {
  const members = (preset.members ?? []).map((member) => `${member.name} (${member.role})`);
  const facts = {
    File: file,
    Members: [...(preset.lead ? ["lead"] : []), ...new Set(members)].join(", "),
    Squads: preset.squads?.map((squad) => `${squad.name} (${squad.topology ?? "mesh"})`).join(", "),
    Modes: Object.keys(preset.modes ?? {}).join(", "),
    Interview: preset.interview && "first, unless the input is structured",
    Branch: preset.branch === false && "none; it only reports",
  };
  return [
    preset.description ? `${name}: ${preset.description}` : name,
    ...Object.entries(facts).flatMap(([label, value]) => (value ? `${label}: ${value}` : [])),
    "",
    ...drawTasks(preset.tasks),
  ].join("\n");
}

function drawTasks(tasks: PresetTask[]): string[] {
  return stepsOf(tasks).flatMap((step, index) =>
    step.flatMap((task, at) => {
      const joint = step.length === 1 ? "─" : at === 0 ? "┬" : at < step.length - 1 ? "├" : "└";
      const rail = at < step.length - 1 ? "│" : " ";
      const who = [...new Set([task.member, task.role])].filter((name) => name && name !== task.id).join(", ");
      const title = [task.id, who && `(${who})`, task.after?.length && `← ${task.after.join(", ")}`].filter(Boolean);
      const inside = [...details(task), ...drawTasks(task.tasks ?? [])];
      const number = String(at === 0 ? index + 1 : "").padStart(2);
      return [`${number} ${joint} ${title.join(" ")}`, ...inside.map((line) => `   ${rail}   ${line}`)];
    }),
  );
}

/** Each task goes one step after its latest dependency. Tasks in a cycle come last. */
function stepsOf(tasks: PresetTask[]): PresetTask[][] {
  const ids = new Set(tasks.map(({ id }) => id));
  const waiting = new Map(tasks.map((task) => [task, new Set(task.after?.filter((id) => ids.has(id)))]));
  const edges = tasks.flatMap((task) => [...(waiting.get(task) ?? [])].map((id) => ({ id, task })));
  const dependants = Map.groupBy(edges, ({ id }) => id);
  const steps: PresetTask[][] = [];
  for (let step = tasks.filter((task) => waiting.get(task)?.size === 0); step.length > 0; ) {
    steps.push(step);
    for (const task of step) waiting.delete(task);
    step = step
      .flatMap(({ id }) => dependants.get(id) ?? [])
      .filter(({ id, task }) => waiting.get(task)?.delete(id) && waiting.get(task)?.size === 0)
      .map(({ task }) => task);
  }
  return waiting.size > 0 ? [...steps, [...waiting.keys()]] : steps;
}

function details(task: PresetTask): string[] {
  const flags = Object.entries(FLAGS).flatMap(([flag, words]) => (task[flag as keyof typeof FLAGS] ? words : []));
  const reviews = task.review?.map(
    (review) => review.role + ("if" in review && review.if ? ` if ${review.if.join("/")}` : ""),
  );
  const parts = {
    "only in": task.modes?.join(", "),
    when: spell(task.when),
    until: spell(task.until),
    "asks you for": task.ask,
    "runs the preset": task.use,
    "one for each of": task.each,
    owns: task.owns?.join(", "),
    skills: task.skills?.join(", "),
    checks: task.checks && (task.checks.map(({ name }) => name).join(", ") || "none"),
    review: reviews?.join(", "),
    records: task.records?.map(({ kind }) => kind).join(", "),
  };
  const lines = Object.entries(parts).flatMap(([label, value]) => (value ? `${label} ${value}` : []));
  return flags.length > 0 ? [flags.join(", "), ...lines] : lines;
}

function spell(condition: Condition = {}): string {
  return Object.entries(condition)
    .map(([key, values]) => `${key} is ${values.join(" or ")}`)
    .join(" and ");
}
