import type { ReviewSpec, TaskSpec } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { writesOf } from "../formats/roles.ts";
import { type Draft, lastTasks, mapReviews, type Setting } from "./draft.ts";
import { slugOf } from "./names.ts";
import { ROUNDS } from "./preset-task.ts";
import { freeName, requireRole } from "./roster.ts";

/** Adds what the config and the flags ask of any team: review tools, more roles, and `until`. */
export function extend(draft: Draft, setting: Setting): Draft {
  const { request, config } = setting;
  const tools = Object.entries(config.reviewTools ?? {}).map(([role, run]) => ({ role, run }));
  const tasks = mapReviews(draft.tasks, (reviews, task) =>
    reviews.length > 0 && writesCode(task, setting) ? added(reviews, tools) : reviews,
  );
  const grown = (request.addRoles ?? []).reduce((each, role) => addRole(each, role, setting), {
    ...draft,
    tasks,
  } as Draft);
  if (!request.until) return grown;
  const context = [
    ...(grown.context ?? []),
    { title: "The work repeats in rounds until this is met", text: request.until },
  ];
  return { ...grown, context, tasks: repeatUntil(grown.tasks, request.until) };
}

function writesCode(task: TaskSpec, { roles }: Setting): boolean {
  const role = task.role && roles.find(task.role);
  return Boolean(role && writesOf(role) === "code" && (task.writes ?? "code") === "code" && !task.red);
}

function added(reviews: ReviewSpec[], more: ReviewSpec[]): ReviewSpec[] {
  return [...reviews.filter(({ role }) => !more.some((each) => each.role === role)), ...more];
}

/** A role that only reads reviews the code, or reports beside the others. Any other joins as a member. */
function addRole(draft: Draft, name: string, setting: Setting): Draft {
  const role = requireRole(name, setting, refuse);
  const file = setting.roles.find(role);
  const members = draft.members ?? [];
  if (file && writesOf(file) === "nothing" && !file.runtime.leads) {
    if (draft.branch === false) {
      const id = freeName(role, (each) => draft.tasks.some((task) => task.id === each));
      return { ...draft, tasks: [...draft.tasks, { id, do: draft.goal, after: [], role }] };
    }
    const tasks = mapReviews(draft.tasks, (reviews, task) =>
      writesCode(task, setting) ? added(reviews, [{ role }]) : reviews,
    );
    return { ...draft, tasks };
  }
  const free = freeName(slugOf(role) || "member", (each) =>
    members.some((member) => member.name.toLowerCase() === each),
  );
  return { ...draft, members: [...members, { name: free, role }] };
}

/** The interview comes before the rounds and the closing records after them, so each happens once. */
function repeatUntil(tasks: TaskSpec[], condition: string): TaskSpec[] {
  const before = tasks.filter(({ id }) => id === "interview");
  const closings = closingsOf(tasks);
  const records = new Map(
    closings.flatMap((task) => task.records ?? []).map((entry) => [JSON.stringify(entry), entry]),
  );
  const round = without(tasks, [...before, ...closings]).map((task) => ({
    ...task,
    after: task.after.filter((id) => id !== "interview"),
  }));
  const free = (id: string): string => freeName(id, (each) => tasks.some((task) => task.id === each));
  const [group, judge] = [free("until"), free("evaluate")];
  const evaluate: TaskSpec = {
    id: judge,
    do: `Judge whether this condition is met: ${condition}`,
    after: lastTasks(round).map(({ id }) => id),
    role: "goal-condition-evaluator",
  };
  return [
    ...before,
    {
      id: group,
      do: `Work until this is met: ${condition}`,
      after: before.map(({ id }) => id),
      tasks: [...round, evaluate],
      until: { [`${judge}.met`]: [true] },
      rounds: ROUNDS,
    },
    ...closings.slice(0, 1).map((task) => ({ ...task, after: [group], records: [...records.values()] })),
  ];
}

/** The last steps that only write records: the team's own, and the notes of the flows that it may choose. */
function closingsOf(tasks: TaskSpec[]): TaskSpec[] {
  const own = lastTasks(tasks).filter(
    (task) => task.records && !task.role && !task.debate && !task.when && !task.checks && task.after.length > 0,
  );
  const inner = tasks.flatMap((task) => closingsOf(task.tasks ?? []));
  return [
    ...own,
    ...inner.filter(({ records }) => records?.every(({ kind }) => kind === "status-note" || kind === "learnings")),
  ];
}

function without(tasks: TaskSpec[], left: TaskSpec[]): TaskSpec[] {
  return tasks
    .filter((task) => !left.includes(task))
    .map((task) => ({ ...task, tasks: task.tasks && without(task.tasks, left) }));
}
