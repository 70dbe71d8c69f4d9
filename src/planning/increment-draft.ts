import type { Entry, Plan, TaskSpec } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { loadPreset } from "../formats/presets.ts";
import { compileIncrement } from "../formats/specweave/compile.ts";
import type { ListedTask } from "../formats/specweave/task-list.ts";
import { missingCommand } from "./checks.ts";
import { type Draft, lastTasks, type Setting } from "./draft.ts";
import { startAfter } from "./increment-files.ts";
import { findSources, type Source, shortened } from "./increment-source.ts";
import { teamName } from "./names.ts";
import { presetDraft } from "./preset-draft.ts";
import { placeTasks } from "./umbrella.ts";

/** A SpecWeave increment: as the tasks themselves or, with a preset, as what the preset's members work from. */
export function incrementDraft(wanted: string | true, setting: Setting): Draft {
  const { request, warnings } = setting;
  const sources = findSources(wanted, setting);
  warnings.push(...sources.flatMap(({ increment }) => increment.warnings));
  const [{ increment }] = sources as [Source];
  const goal = request.goal?.trim() || increment.title;
  const team = teamName(request.name, increment.name);
  const preset = request.preset && loadPreset(request.preset, setting.presets, request.cwd);
  const named = { ...setting, request: { ...request, name: team, increment: wanted } };
  const draft: Draft = preset
    ? withPreset(presetDraft(preset, goal, named), sources, setting)
    : { team, goal, source: `increment ${increment.name}`, ...ownTasks(sources, setting) };
  const steps =
    draft.branch === false ? [] : sources.flatMap(({ homes }) => [...homes.values()].flatMap(({ step }) => step ?? []));
  return {
    ...draft,
    placed: true,
    tasks: steps.reduce((tasks, step) => startAfter(step, tasks), draft.tasks),
    context: [
      ...(draft.context ?? []),
      ...sources.flatMap((source) => contextOf(source, Boolean(request.preset))),
      ...testingContext(setting),
    ],
  };
}

function ownTasks(sources: Source[], setting: Setting): Pick<Draft, "tasks" | "repair"> {
  const { specweave, umbrella } = setting;
  const compiled = sources.map((source) => {
    const { increment, prefix, repoOf } = source;
    const options = { tdd: increment.tdd ?? specweave.tdd, strict: specweave.strict, repoOf, tick: tickIn(source) };
    const { tasks, repair } = compileIncrement(increment, options);
    return {
      repair,
      tasks: tasks.map((task) => ({ ...task, id: prefix + task.id, after: task.after.map((id) => prefix + id) })),
    };
  });
  const tasks = compiled.flatMap((each) => each.tasks);
  for (const task of tasks.filter(({ red }) => red)) {
    const place = { ...setting, ...umbrella?.children.find(({ repo }) => repo.name === task.repo) };
    if (!place.repo.checks.some(({ name }) => name === "test")) {
      refuse(`${task.id} must show failing tests, so it needs a test check. ${missingCommand("test", place)}`);
    }
  }
  return { tasks, repair: compiled.some(({ repair }) => repair) };
}

function tickIn({ homes, repoOf }: Source): (task: ListedTask) => Entry[] {
  return (task) => {
    const folder = homes.get(repoOf(task))?.folder;
    return folder ? [{ kind: "tick", increment: folder, task: task.id }] : [];
  };
}

/** A preset's tasks are not the increment's, so a reviewer says at the end which of those the branch really finishes. */
function withPreset(draft: Draft, sources: Source[], setting: Setting): Draft {
  if (draft.branch === false) return draft;
  const tasks = setting.umbrella ? placeTasks(draft.tasks, setting.umbrella, setting) : draft.tasks;
  const after = lastTasks(tasks).map(({ id }) => id);
  const shares = sources.flatMap((source) => {
    const open = source.increment.tasks.filter((task) => task.status === "open" && tickIn(source)(task).length > 0);
    return [...Map.groupBy(open, source.repoOf)].map(([repo, listed]) => ({ source, repo, listed }));
  });
  const audits = shares.flatMap(({ source, repo, listed }, index): TaskSpec[] => {
    const id = shares.length > 1 ? `covered-${index + 1}` : "covered";
    const fieldOf = (task: ListedTask): string => task.id.replaceAll(".", "_");
    const audit: TaskSpec = {
      id,
      do: [
        `Compare this branch with these tasks of ${source.homes.get(repo)?.folder}/tasks.md. In your result, set a task to true only if you saw the code and tests that finish all of it and meet its criteria; otherwise set it to false. An unfinished task is no finding: name it in your summary.`,
        ...listed.map((task) => `- ${fieldOf(task)}: ${task.title}`),
      ].join("\n"),
      after,
      repo,
      role: "qa-reviewer",
      writes: "nothing",
      checks: [],
      result: {
        type: "object",
        properties: Object.fromEntries(listed.map((task) => [fieldOf(task), { type: "boolean" }])),
      },
    };
    const ticks = listed.map((task) => ({
      id: `tick-${source.prefix}${task.id}`,
      do: `Tick ${task.id}.`,
      after: [id],
      when: { [`${id}.${fieldOf(task)}`]: [true] },
      repo,
      checks: [],
      records: tickIn(source)(task),
    }));
    return [audit, ...ticks];
  });
  return { ...draft, tasks: [...tasks, ...audits] };
}

function contextOf({ increment, homes }: Source, withTasks: boolean): Plan["context"] {
  const folder = [...homes.values()].find((home) => home.folder)?.folder;
  const files = ["spec.md", ...(withTasks ? ["tasks.md"] : []), ...(folder ? [] : ["plan.md"])].flatMap((name) => {
    const text = increment.files[name]?.replaceAll("\r\n", "\n").trim();
    if (!text) return [];

    return { title: `${name} of the increment ${increment.name}`, text: folder ? shortened(text) : text };
  });
  const where = `Its files (${Object.keys(increment.files).join(", ")}) are in ${folder}. Do not edit them: a task and its criteria are ticked for you when its work lands.`;
  return folder ? [...files, { title: `The increment ${increment.name}`, text: where }] : files;
}

function testingContext({ specweave: { coverageTargets } }: Setting): Plan["context"] {
  const text = coverageTargets.map(([kind, percent]) => `${kind}: ${percent}%`).join(", ");
  return text ? [{ title: "The project's coverage targets", text }] : [];
}
