import type { Condition, DebateSpec, Entry, ReviewSpec, TaskSpec } from "../core/plan.ts";
import { isInside } from "../formats/files.ts";
import type { PresetTask } from "../formats/preset-schema.ts";
import type { PresetFile } from "../formats/presets.ts";
import { roleKey } from "../formats/roles.ts";
import { suggest } from "../formats/spelling.ts";
import type { Path } from "../formats/validate.ts";
import { missingCommand, resolveChecks } from "./checks.ts";
import { conditionProblem, type Place, upstream } from "./conditions.ts";
import type { Setting } from "./draft.ts";
import { slugOf } from "./names.ts";
import { enrol, freeName, type Roster, requireRole } from "./roster.ts";
import { dropTasks, isSkipped } from "./trim.ts";

/** One preset on its way to tasks. */
export interface Compilation {
  setting: Setting;
  /** With its placeholders filled. */
  source: PresetFile;
  goal: string;
  roster: Roster;
  inMode(modes: string[] | undefined, path: Path): boolean;
  /** The tasks of the preset that the task at `path` uses. */
  use(name: string, mode: string | undefined, path: Path): TaskSpec[];
  scopeOf(owns: string[]): string[];
}

export const ROUNDS = 5;

const SEAT_KEYS = ["agent", "model", "effort", "tier", "skills"] as const;
const GATE_KEYS = ["checks", "records", "repo"];
const WORK_KEYS = [
  ...GATE_KEYS,
  ...SEAT_KEYS,
  "role",
  "squad",
  "criteria",
  "owns",
  "writes",
  "result",
  "review",
  "planFirst",
];
const ANY_KIND = ["id", "do", "after", "when", "modes"];

/** What makes a task of each kind, and the other keys that mean something for it. */
const KINDS: [key: keyof PresetTask, others: string[]][] = [
  ["ask", ["show"]],
  ["tasks", ["until", "rounds"]],
  ["use", ["mode", "until", "rounds"]],
  ["debate", ["records", "squad"]],
  ["each", [...WORK_KEYS, "member", "strategies"]],
  ["role", [...WORK_KEYS, "member", "open", "red", "hold", "onDemand"]],
  ["checks", GATE_KEYS],
  ["records", GATE_KEYS],
];

export function compileTasks(
  job: Compilation,
  tasks: PresetTask[],
  pathOf: (index: number) => Path,
  outer?: Place,
): TaskSpec[] {
  const neighbours = new Map<string, PresetTask>();
  for (const [index, task] of tasks.entries()) {
    if (!job.inMode(task.modes, pathOf(index))) continue;
    if (neighbours.has(task.id)) job.source.refuseAt(pathOf(index), `Two tasks have the id "${task.id}". Rename one.`);
    neighbours.set(task.id, task);
  }
  const descents = new Set<string>();
  // A task of another mode passes its dependencies on, unless this mode has its own task of that id.
  const others = new Set<TaskSpec>();
  const specs = tasks.flatMap((task, index) => {
    if (neighbours.get(task.id) === task) return compileTask(job, { task, neighbours, descents, outer }, pathOf(index));
    if (neighbours.has(task.id)) return [];
    const other = { id: task.id, do: "", after: task.after ?? [] };
    others.add(other);
    return other;
  });
  const ids = new Set(specs.map(({ id }) => id));
  const awaited = new Set([...neighbours.values()].flatMap((task) => task.after ?? []));
  for (const [index, { id, after = [], red, hold }] of tasks.entries()) {
    const refuse = (key: string, cause: string): never => job.source.refuseAt([...pathOf(index), key], cause);
    const unknown = after.find((each) => !ids.has(each));
    if (unknown) refuse("after", `"${id}" waits for the unknown task "${unknown}". ${suggest(unknown, [...ids])}`);
    if ((red || hold) && neighbours.has(id) && !awaited.has(id)) {
      refuse(
        red ? "red" : "hold",
        `The work of "${id}" lands only with a dependant's. Add a task with "after: [${id}]".`,
      );
    }
  }
  return dropTasks(specs, (task) => others.has(task));
}

function compileTask(job: Compilation, place: Place, path: Path): TaskSpec {
  const { setting, source } = job;
  const listed = job.roster.members.get(place.task.member?.toLowerCase() ?? "");
  const task = { ...place.task, ...(listed && { role: place.task.role ?? listed.role }) };
  const refuse = (key: Path, cause: string): never => source.refuseAt([...path, ...key], cause);
  checkKind(task, refuse);

  const {
    id,
    after = [],
    when,
    repo,
    squad,
    open,
    criteria,
    writes,
    result,
    red,
    hold,
    planFirst,
    onDemand,
    ask,
    each,
  } = task;
  const spec: TaskSpec = { id, do: task.do ?? job.goal, after: [...new Set(after)], when, repo, squad, open, criteria };
  Object.assign(spec, { writes, result, red, hold, planFirst, onDemand, ask, each, show: task.show });
  // What a skipped task would need is not asked of the project.
  if (isSkipped(setting.request, task)) return { ...spec, role: task.role };

  const checkCondition = (key: string, condition: Condition, find: (id: string) => PresetTask | undefined): void => {
    for (const [field, values] of Object.entries(condition)) {
      const problem = conditionProblem(field, values, find, setting.roles);
      if (problem) refuse([key, field], problem);
    }
  };
  if (when) checkCondition("when", when, (id) => upstream(place, id));
  if (each) checkCondition("each", { [each]: [] }, (id) => upstream(place, id));

  const reviews = (key: Path, list: ReviewSpec[]): ReviewSpec[] =>
    list.map((review, index) => compileReview(review, setting, (cause) => refuse([...key, index], cause)));
  spec.role = task.role && requireRole(task.role, setting, (cause) => refuse(["role"], cause));
  spec.member = spec.role && memberOf(job, { ...task, role: spec.role }, path);
  spec.review = task.review && reviews(["review"], task.review);
  spec.strategies =
    task.strategies &&
    Object.fromEntries(Object.entries(task.strategies).map(([key, list]) => [key, reviews(["strategies", key], list)]));
  spec.checks = task.checks && resolveChecks(task.checks, setting, (index, cause) => refuse(["checks", index], cause));
  spec.owns = task.owns && job.scopeOf(task.owns.map((each) => ownedPath(each, (cause) => refuse(["owns"], cause))));
  spec.records = task.records?.map((entry, index) => checkEntry(entry, (cause) => refuse(["records", index], cause)));
  spec.debate = task.debate && compileDebate(job, task.debate, spec, [...path, "debate"]);
  if (task.use) spec.tasks = job.use(task.use, task.mode, [...path, "use"]);
  if (task.tasks) spec.tasks = compileTasks(job, task.tasks, (index) => [...path, "tasks", index], place);
  if (task.until) {
    const children = (task.tasks ?? spec.tasks ?? []) as PresetTask[];
    checkCondition("until", task.until, (id) => children.find((child) => child.id === id));
    Object.assign(spec, { until: task.until, rounds: task.rounds ?? ROUNDS });
  }
  if (red && !(spec.checks ?? setting.repo.checks).some(({ name }) => name === "test")) {
    const remedy = setting.commands.has("test") ? `Add "test" to its checks.` : missingCommand("test", setting);
    refuse(["red"], `"${id}" must show failing tests, so it needs a test check. ${remedy}`);
  }
  return spec;
}

/** A key that means nothing for a task's kind is refused, since it may look like a gate. */
function checkKind(task: PresetTask, refuse: (key: Path, cause: string) => never): void {
  const [kind, others] =
    KINDS.find(([key]) => task[key] !== undefined) ??
    refuse([], `Nobody does the task "${task.id}". Give it a role, such as "role: engineer".`);
  const idle = Object.keys(task).find((key) => key !== kind && !ANY_KIND.includes(key) && !others.includes(key));
  const lacksRole = !task.role && (kind === "each" || (idle && (kind === "checks" || kind === "records")));
  if (lacksRole) refuse([], `The task "${task.id}" needs a role, such as "role: engineer".`);
  if (idle) refuse([idle], `"${idle}" means nothing beside "${kind}". Remove it, or move it to a task of its own.`);
  if (task.ask && !task.do) refuse(["ask"], `"${task.id}" asks nothing. Write the question in "do".`);
  if (task.rounds && !task.until) refuse(["rounds"], `"rounds" needs an "until" that ends them. Add one.`);
  const seat = SEAT_KEYS.find((key) => task[key] !== undefined);
  if (seat && !task.member && (task.each || task.open)) {
    refuse([seat], `"${seat}" needs one member, but this task may go to any. Name a "member", or set it for the role.`);
  }
}

/** A task that chooses its own agent, model or skills gets a member of its own. */
function memberOf(job: Compilation, task: PresetTask & { role: string }, path: Path): string | undefined {
  const { roster, source, setting } = job;
  if (!task.member && !SEAT_KEYS.some((key) => task[key] !== undefined)) return undefined;
  const stem = /^\d/.test(task.id) ? `${task.role} ${task.id}` : task.id;
  const name = task.member ?? freeName(slugOf(stem) || "member", (each) => roster.members.has(each));
  return enrol(roster, { ...task, name }, path, source, setting);
}

function compileReview(review: ReviewSpec, setting: Setting, refuse: (cause: string) => never): ReviewSpec {
  const tools = new Map(Object.entries(setting.config.reviewTools ?? {}));
  const run = review.run ?? tools.get(review.role);
  return run ? { ...review, run } : { ...review, role: requireRole(review.role, setting, refuse) };
}

function compileDebate(
  job: Compilation,
  debate: NonNullable<PresetTask["debate"]>,
  spec: TaskSpec,
  path: Path,
): DebateSpec {
  const { question = spec.do, options = [], debaters = 3 } = debate;
  const seats = typeof debaters === "number" ? Array.from({ length: debaters }, () => ({})) : debaters;
  return {
    question,
    options,
    debaters: (seats as Exclude<typeof debaters, number>).map(({ member, role, position, ...seat }, index) => {
      const name = member ?? freeName(`debater-${index + 1}`, (each) => job.roster.members.has(each));
      const played = role ?? job.roster.members.get(name.toLowerCase())?.role ?? "debater";
      const place = [...path, "debaters", index];
      const enrolled = enrol(
        job.roster,
        { ...seat, name, role: played, squad: spec.squad },
        place,
        job.source,
        job.setting,
      );
      return { member: enrolled, role: roleKey(played), position };
    }),
  };
}

/** As git spells it: `.\src\api\` is `src/api/`. */
function ownedPath(owned: string, refuse: (cause: string) => never): string {
  const [, not = "", file = ""] = /^(!?)(?:\.?\/)?(.*)$/s.exec(owned.replace(/\\(?![[\]()])/g, "/")) ?? [];
  if (!isInside(file)) refuse(`"${owned}" is outside the project's files. Give a path from its top folder.`);
  if (/,\s/.test(file)) refuse(`"${owned}" looks like several paths. Write them as a list: [${owned}]`);
  return not + (file === "" || file === "." ? "**" : file);
}

function checkEntry(entry: Entry, refuse: (cause: string) => never): Entry {
  const file = entry.kind === "file" ? entry.path : entry.kind === "team-index" ? entry.folder : "";
  return isInside(file) ? entry : refuse(`"${file}" is outside the project's files. Give a path from its top folder.`);
}
