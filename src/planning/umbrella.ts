import path from "node:path";
import type { Check, TaskSpec } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { findConfig, loadConfig } from "../formats/config.ts";
import { inline } from "../formats/notes/markdown.ts";
import { INCREMENTS, listIncrements } from "../formats/specweave/increments.ts";
import { findUmbrella } from "../formats/specweave/umbrella.ts";
import { inspectCheckout } from "../workspace/checkout.ts";
import { missingCommand } from "./checks.ts";
import type { Draft, Setting } from "./draft.ts";
import { filesStep, startAfter } from "./increment-files.ts";
import { describeRepo } from "./repo.ts";
import type { TeamRequest } from "./request.ts";

export interface Child extends Pick<Setting, "checkout" | "repo" | "commands"> {
  /** In lower case: its path, its folder's name, and what the config calls it. */
  names: string[];
}

export interface Umbrella {
  root: string;
  /** The first is where a task works unless something places it elsewhere. */
  children: [Child, ...Child[]];
  warnings: string[];
}

/** A child with no config of its own follows the umbrella's. */
export async function openUmbrella(request: TeamRequest): Promise<Umbrella | undefined> {
  const found = findUmbrella(request.cwd);
  if (!found) return undefined;
  const { root, warnings } = found;
  const children = found.repos.map(async ({ path: name, aliases }): Promise<Child> => {
    const checkout = await inspectCheckout(path.join(root, name));
    const loaded = loadConfig(findConfig(path.join(checkout.root, ".ropeteam")) ? checkout.root : root, request.env);
    warnings.push(...loaded.warnings);
    const { repo, commands } = await describeRepo(checkout, loaded.config, request);
    const names = [name, path.basename(name), ...aliases].map((each) => each.toLowerCase());
    return { checkout, repo: { ...repo, name }, commands, names };
  });
  return { root, children: (await Promise.all(children)) as Umbrella["children"], warnings };
}

/** The child that the first word of `written` names. */
export function findChild({ children }: Umbrella, written: string): Child | undefined {
  const word = /[\w{][\w{}./-]*/.exec(written)?.[0].toLowerCase().replace(/[./]$/, "") ?? "";
  return [word, path.basename(word)].map((name) => children.find(({ names }) => names.includes(name))).find(Boolean);
}

export function childNames({ children }: Umbrella): string {
  return children.map(({ repo }) => path.basename(repo.name)).join(", ");
}

/** Gives each task a repository: the one that it names, owns files in or is called after, else its group's or the first. */
export function placeTasks(
  tasks: TaskSpec[],
  umbrella: Umbrella,
  setting: Setting,
  fallback = umbrella.children[0],
): TaskSpec[] {
  return tasks.map((task) => {
    const within = (owned: string): Child | undefined =>
      umbrella.children.find(({ repo }) => `${owned.replace(/^!/, "")}/`.startsWith(`${repo.name}/`));
    const owning = [...new Set(task.owns?.flatMap((owned) => within(owned) ?? []))];
    if (owning.length > 1) refuse(`"${task.id}" owns files in several repositories. Make it one task for each.`);
    const named =
      task.repo &&
      (findChild(umbrella, task.repo) ??
        refuse(`"${task.id}" names the unknown repository "${task.repo}". Use one of: ${childNames(umbrella)}.`));
    const namesakes = umbrella.children.filter(({ names }) =>
      names.slice(1).some((name) => [name, ...name.split(/[-_.]/)].includes(task.id.toLowerCase())),
    );
    const child = named || (owning[0] ?? (namesakes.length === 1 ? namesakes[0] : undefined) ?? fallback);
    const { name } = child.repo;
    return {
      ...task,
      repo: name,
      owns: task.owns?.map((owned) =>
        within(owned)
          ? owned
              .replace(name, "")
              .replace(/^(!?)\/?/, "$1")
              .replace(/^!?$/, "$&**")
          : owned,
      ),
      checks: task.checks?.length ? checksIn(child, task.checks, setting) : task.checks,
      tasks: task.tasks && placeTasks(task.tasks, umbrella, setting, child),
    };
  });
}

/** A preset's checks are first resolved in the first repository. Another has commands of its own for those names. */
function checksIn(child: Child, checks: Check[], setting: Setting): Check[] {
  const usual = setting.repo.checks;
  const all = usual.length > 0 && usual.every((check) => checks.includes(check));
  const own = checks
    .filter((check) => !(all && usual.includes(check)))
    .map((check) => {
      if (!setting.commands.has(check.name)) return check;
      return {
        ...check,
        command:
          child.commands.get(check.name) ??
          refuse(`${child.repo.name}: ${missingCommand(check.name, { ...setting, ...child })}`),
      };
    });
  return all ? [...child.repo.checks.filter(({ name }) => !own.some((check) => check.name === name)), ...own] : own;
}

/** Places a draft's tasks and keeps the repositories that they work in. Without `--increment`, each gets a new one. */
export function spread(draft: Draft, setting: Setting): Draft {
  const { umbrella, request, warnings } = setting;
  if (!umbrella) return draft;
  if (draft.branch === false) {
    warnings.push(`This team reads only ${setting.repo.name}. For another repository, run it in that one's folder.`);
    return draft;
  }
  let tasks = draft.placed ? draft.tasks : placeTasks(draft.tasks, umbrella, setting);
  const reposOf = (list: TaskSpec[]): (string | undefined)[] =>
    list.flatMap((task) => (task.done ? [] : [task.repo, ...reposOf(task.tasks ?? [])]));
  const names = new Set(reposOf(tasks));
  const used = umbrella.children.filter(({ repo }) => names.has(repo.name));
  for (const child of used) {
    if (!draft.placed) tasks = withNewIncrement(draft, tasks, child);
    if (child !== umbrella.children[0] && child.checkout.uncommitted.length > 0 && !request.includeUncommitted) {
      warnings.push(
        `${child.repo.name} has uncommitted files, which the team starts without. --include-uncommitted brings them along.`,
      );
    }
  }
  const repos = (used.length > 0 ? used : [umbrella.children[0]]).map(({ repo }) => repo);
  return { ...draft, repos, tasks: tasks.map((task) => (task.done ? { ...task, repo: undefined } : task)) };
}

function withNewIncrement({ team, goal }: Draft, tasks: TaskSpec[], child: Child): TaskSpec[] {
  const repo = child.repo.name;
  const worksHere = (task: TaskSpec): boolean =>
    task.tasks ? task.tasks.some(worksHere) : task.repo === repo && task.role !== undefined;
  const work = tasks.filter(worksHere);
  if (work.length === 0) return tasks;
  const number = Math.max(0, ...listIncrements(child.checkout.root).map((name) => Number.parseInt(name, 10) || 0)) + 1;
  const name = `${String(number).padStart(4, "0")}-${team}`;
  const increment = `${INCREMENTS}/${name}`;
  const ids = new Map(work.map((task, index) => [task, `T-${String(index + 1).padStart(3, "0")}`]));
  const listed = [...ids].map(
    ([task, id]) => `### ${id}: ${inline(task.id)}\n**Status**: [ ] pending\n\n${inline(task.do)}\n`,
  );
  const step = filesStep(increment, child, {
    "spec.md": `# ${team}\n\n${goal}\n`,
    "tasks.md": `# Tasks: ${team}\n\n${listed.join("\n")}`,
    "metadata.json": `${JSON.stringify({ id: name, status: "active" }, null, 2)}\n`,
  });
  const ticked = tasks.flatMap((task): TaskSpec[] => {
    const id = ids.get(task);
    if (!id) return [task];
    const tick = { kind: "tick", increment, task: id } as const;
    if (!(task.tasks || task.each || task.red || task.hold))
      return [{ ...task, records: [...(task.records ?? []), tick] }];
    // These land nothing themselves, so their tick waits for the rest of the team.
    const after = [step.id, ...tasks.map((each) => each.id)];
    return [
      task,
      {
        id: `${step.id}-${id}`,
        do: `Tick ${id}.`,
        after,
        when: { [`${task.id}.status`]: ["completed"] },
        repo,
        checks: [],
        records: [tick],
      },
    ];
  });
  return startAfter(step, ticked);
}
