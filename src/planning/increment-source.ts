import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import type { Plan } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { readText } from "../formats/files.ts";
import {
  INCREMENTS,
  type Increment,
  listIncrements,
  loadIncrement,
  matchIncrements,
} from "../formats/specweave/increments.ts";
import type { ListedTask } from "../formats/specweave/task-list.ts";
import type { Setting } from "./draft.ts";
import { type Home, homeInChild, homeInPlace } from "./increment-files.ts";
import { childNames, findChild, type Umbrella } from "./umbrella.ts";

/** Every brief pays for these. */
const CONTEXT_CHARACTERS = 24_000;

/** An increment, and where its tasks work. A repository is absent outside an umbrella project. */
export interface Source {
  increment: Increment;
  /** Sets its task ids apart from another repository's. */
  prefix: string;
  repoOf(task: ListedTask): string | undefined;
  homes: Map<string | undefined, Home>;
}

/** The folder whose `.specweave` applies: the umbrella, or the nearest above `cwd` in the repository. */
export function specWeaveRoot({
  request,
  checkout,
  umbrella,
}: Pick<Setting, "request" | "checkout" | "umbrella">): string {
  if (umbrella) return umbrella.root;
  for (let folder = realpathSync(request.cwd); folder.length > checkout.root.length; folder = path.dirname(folder)) {
    if (existsSync(path.join(folder, ".specweave"))) return folder;
  }
  return checkout.root;
}

/** With no flag and nothing else to go by, the active one. */
export function wantedIncrement(setting: Setting): string | true | undefined {
  const { increment, goal, spec, plan } = setting.request;
  if (increment || goal?.trim() || spec || plan) return increment;
  return matchIncrements(specWeaveRoot(setting), true).length > 0 || undefined;
}

/** A preset that is given a goal of its own still reads the active increment's spec, and ticks nothing. */
export function activeSpec(setting: Setting): Plan["context"] {
  if (!setting.request.preset || wantedIncrement(setting)) return [];
  const root = specWeaveRoot(setting);
  const [name, other] = matchIncrements(root, true);
  const text = name && !other && readText(path.join(root, INCREMENTS, name, "spec.md"))?.trim();
  return text ? [{ title: `Background, from the active increment ${name}`, text: shortened(text) }] : [];
}

export function shortened(text: string): string {
  return text.length > CONTEXT_CHARACTERS ? `${text.slice(0, CONTEXT_CHARACTERS)}\n(The rest is in the file.)` : text;
}

/** The project's increment or, if an umbrella has no such one, that of each child that has. */
export function findSources(wanted: string | true, setting: Setting): Source[] {
  const { umbrella, warnings } = setting;
  const root = specWeaveRoot(setting);
  const increment = findIncrement(root, wanted);
  if (increment && umbrella) return [splitAmongChildren(increment, umbrella, warnings)];
  if (increment) {
    return [
      {
        increment,
        prefix: "",
        repoOf: () => undefined,
        homes: new Map([[undefined, homeInPlace(increment, setting, warnings)]]),
      },
    ];
  }
  const found = (umbrella?.children ?? []).flatMap((child) => {
    const own = findIncrement(child.checkout.root, wanted);
    return own ? { child, own } : [];
  });
  if (found.length === 0) {
    const newest = listIncrements(root).slice(-10);
    const cause = wanted === true ? "No increment is active" : `There is no increment "${wanted}"`;
    refuse(
      `${cause} in ${path.join(root, INCREMENTS)}. ${newest.length > 0 ? `Pass --increment with one of: ${newest.join(", ")}.` : "Give a goal instead."}`,
    );
  }
  return found.map(({ child, own }) => ({
    increment: own,
    prefix: found.length > 1 ? `${path.basename(child.repo.name)}-` : "",
    repoOf: () => child.repo.name,
    homes: new Map([[child.repo.name, homeInPlace(own, child, warnings)]]),
  }));
}

function findIncrement(root: string, wanted: string | true): Increment | undefined {
  const names = matchIncrements(root, wanted);
  if (names.length > 1) {
    const cause = wanted === true ? "Several increments are active" : `Several increments match "${wanted}"`;
    refuse(`${cause}. Pass --increment with one of: ${names.slice(-20).join(", ")}.`);
  }
  return names[0] === undefined ? undefined : loadIncrement(root, names[0]);
}

/** A task works where its Project field says, or its user story's, or in the one repository whose path it mentions. */
function splitAmongChildren(increment: Increment, umbrella: Umbrella, warnings: string[]): Source {
  const { children } = umbrella;
  const repos = new Map<number, string | undefined>();
  for (const task of increment.tasks) {
    const project = task.project ?? increment.spec.projects.get(task.story?.toUpperCase() ?? "");
    const mentioned = children.filter(({ repo }) => `${task.title} ${task.body}`.includes(`${repo.name}/`));
    const [only, second] = mentioned.length > 0 ? mentioned : children;
    const child = (project && findChild(umbrella, project)) || (second || task.project ? undefined : only);
    if (!child && task.status === "open") {
      const cause = project
        ? `names "${project}", which is no repository here`
        : "does not say which repository it is for";
      refuse(
        `${increment.file}:${task.line}: ${task.id} ${cause}. Give it a line "**Project**: …" with one of: ${childNames(umbrella)}.`,
      );
    }
    repos.set(task.line, child?.repo.name);
  }
  const repoOf = (task: ListedTask): string | undefined => repos.get(task.line);
  const shares = Map.groupBy(increment.tasks, repoOf);
  const homes = children.flatMap((child): [string, Home][] => {
    const own = shares.get(child.repo.name);
    return own ? [[child.repo.name, homeInChild(increment, own, child, warnings)]] : [];
  });
  return { increment, prefix: "", repoOf, homes: new Map(homes) };
}
