import type { Entry, Plan, TaskSpec } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { loadPreset } from "../formats/presets.ts";
import { compileIncrement } from "../formats/specweave/compile.ts";
import type { ListedTask } from "../formats/specweave/task-list.ts";
import { missingCommand, refuseRun } from "./checks.ts";
import { type Draft, lastTasks, type Setting } from "./draft.ts";
import { startAfter } from "./increment-files.ts";
import { findSources, type Source, shortened } from "./increment-source.ts";
import { teamName } from "./names.ts";
import { presetDraft } from "./preset-draft.ts";
import { survey } from "./task-survey.ts";
import { withFailingTests } from "./test-first.ts";
import { isSkipped } from "./trim.ts";
import { placeTasks } from "./umbrella.ts";

/** A SpecWeave increment: as the tasks themselves or, with a preset, as what the preset's members work from. */
export function incrementDraft(wanted: string | true, setting: Setting): Draft {
  const { request, specweave, warnings } = setting;
  const preset = request.preset && loadPreset(request.preset, setting.presets, request.cwd);
  if (specweave.problem) refuse(specweave.problem);
  const sources = findSources(wanted, setting);
  warnings.push(...sources.flatMap(({ increment }) => increment.warnings));
  const [{ increment }] = sources as [Source];
  const goal = request.goal?.trim() || increment.title;
  const team = teamName(request.name, increment.name);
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
  const compiled = sources.map((source) => compile(source, setting));
  const tasks = compiled.flatMap((each) => each.tasks);
  const unprovable = tasks.find((task) => task.red && lacksTests(task, setting));
  if (unprovable) {
    const cause = `${unprovable.id} must show failing tests, so it needs a test check. ${lacksTests(unprovable, setting)}`;
    refuseRun(cause, setting, refuse);
  }
  return { tasks, repair: compiled.some(({ repair }) => repair) };
}

function compile(source: Source, setting: Setting): { tasks: TaskSpec[]; repair: boolean } {
  const { increment, prefix, repoOf } = source;
  const { specweave, request, warnings } = setting;
  const tdd = increment.tdd ?? specweave.tdd;
  // A list with markers says itself where tests come first.
  const proves = tdd && specweave.enforcement === "strict" && !increment.tasks.some(({ phase }) => phase);
  const strict = specweave.enforcement !== "off";
  const compiled = compileIncrement(increment, { tdd, strict, oneAtATime: proves, repoOf, tick: tickIn(source) });
  const tasks = compiled.tasks.map((task) => ({
    ...task,
    id: prefix + task.id,
    after: task.after.map((id) => prefix + id),
  }));
  const proven = tasks.filter((task) => {
    if (!proves || task.done || isSkipped(request, task)) return false;
    const cause = lacksTests(task, setting);
    if (cause) warnings.push(`TDD mode cannot show that tests fail first. ${cause}`);
    return !cause;
  });
  return { tasks: withFailingTests(tasks, proven, prefix), repair: compiled.repair };
}

/** The remedy, if the task's repository has no test check. */
function lacksTests(task: TaskSpec, setting: Setting): string | undefined {
  const place = { ...setting, ...setting.umbrella?.children.find(({ repo }) => repo.name === task.repo) };
  return place.repo.checks.some(({ name }) => name === "test") ? undefined : missingCommand("test", place);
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
    const { task: audit, answer } = survey(
      id,
      `Compare this branch with these tasks of ${source.homes.get(repo)?.folder}/tasks.md. In your result, set a task to true only if you saw the code and tests that finish all of it and meet its criteria; otherwise set it to false. An unfinished task is no finding: name it in your summary.`,
      listed,
    );
    const ticks = listed.map((task) => ({
      id: `tick-${source.prefix}${task.id}`,
      do: `Tick ${task.id}.`,
      after: [id],
      when: { [answer(task.id)]: [true] },
      otherwise: `${task.id} stays unticked: the reviewer did not confirm that it is finished`,
      repo,
      checks: [],
      records: tickIn(source)(task),
    }));
    return [{ ...audit, after, repo }, ...ticks];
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
  const where = `Its files (${Object.keys(increment.files).join(", ")}) are in ${folder}. Do not edit them. Changes to its tasks and spec are left out: a task and its criteria are ticked for you when its work lands.`;
  return folder ? [...files, { title: `The increment ${increment.name}`, text: where }] : files;
}

function testingContext({ specweave: { coverageTargets } }: Setting): Plan["context"] {
  const text = coverageTargets.map(([kind, percent]) => `${kind}: ${percent}%`).join(", ");
  return text ? [{ title: "The project's coverage targets", text }] : [];
}
