import { readFileSync } from "node:fs";
import path from "node:path";
import { refuse } from "../../core/refusal.ts";
import { readText } from "../files.ts";
import { dig, isTestFirst, readJson, textOf } from "./config.ts";
import { readSpec, type Spec } from "./criteria.ts";
import { type ListedTask, readTaskList } from "./task-list.ts";
import { canRewrite } from "./tick.ts";
import { foldersIn } from "./umbrella.ts";

export const INCREMENTS = ".specweave/increments";

export interface Increment {
  /** Such as `0042-search`. */
  name: string;
  /** The absolute path of its `tasks.md`. */
  file: string;
  title: string;
  /** Its files by name, with the BOM and line ends that they have on disk. */
  files: Record<string, string>;
  tasks: ListedTask[];
  spec: Spec;
  /** Absent if it leaves the test mode to the config. */
  tdd?: boolean;
  warnings: string[];
}

export function listIncrements(root: string): string[] {
  return foldersIn(path.join(root, INCREMENTS));
}

/** Those that a name, a number, a slug or a path could mean. True means the active ones. */
export function matchIncrements(root: string, wanted: string | true): string[] {
  const names = listIncrements(root);
  if (wanted === true) {
    const state = readJson(path.join(root, ".specweave/state/active-increment.json"));
    const listed = [dig(state, "ids") ?? dig(state, "id")].flat();
    const active = listed.flatMap((id) => (textOf(id) ? matchIncrements(root, String(id)) : []));
    return active.length > 0
      ? active
      : names.filter((name) =>
          /"status"\s*:\s*"(?:active|in[-_ ]progress)"/i.test(
            readText(path.join(root, INCREMENTS, name, "metadata.json")) ?? "",
          ),
        );
  }
  const typed = (
    wanted
      .toLowerCase()
      .split(/[\\/]/)
      .findLast((part) => part && !part.endsWith(".md")) ?? ""
  ).trim();
  const number = (name: string): string => name.replace(/^0+/, "").replace(/-.*/, "");
  const tests: ((name: string) => boolean)[] = [
    (name) => name === typed,
    (name) => /^\d+[a-z]?$/.test(typed) && number(name) === number(typed),
    (name) => /^\d+$/.test(typed) && Number.parseInt(name, 10) === Number(typed),
    (name) => name.slice(name.indexOf("-") + 1) === typed,
  ];
  return tests.map((test) => names.filter((name) => test(name.toLowerCase()))).find((found) => found.length > 0) ?? [];
}

export function loadIncrement(root: string, name: string): Increment {
  const folder = path.join(root, INCREMENTS, name);
  const files: Record<string, string> = {};
  for (const each of ["spec.md", "plan.md", "tasks.md", "metadata.json"]) {
    const file = path.join(folder, each);
    if (readText(file) !== undefined) files[each] = readFileSync(file, "utf8");
  }
  const file = path.join(folder, "tasks.md");
  const { tasks, warnings } = readTaskList(
    file,
    files["tasks.md"] ?? refuse(`${file} does not exist. Write the increment's tasks there first.`),
  );
  const specText = files["spec.md"] ?? "";
  const metadata = readJson(path.join(folder, "metadata.json"));
  const stated = (key: string): string | undefined =>
    new RegExp(`^${key}:[ "']*(.*[^\\s"'])`, "m").exec(/^\uFEFF?---\r?\n(.*?)\n---/s.exec(specText)?.[1] ?? "")?.[1];

  const open = tasks.filter(({ status }) => status === "open");
  const template = open.find(({ title }) => /\[(?:component|task title|title)\]|\{\{[A-Z_]+\}\}/i.test(title));
  if (template)
    refuse(`${file}:${template.line}: This is still the template ("${template.title}"). Fill in the tasks first.`);
  const status = textOf(dig(metadata, "status")) ?? "";
  if (open.length > 0 && /^(?:complete|closed|abandoned|paused)/i.test(status)) {
    warnings.push(`${name} is marked ${status}, but ${open.length} of its tasks are not ticked, and will run.`);
  }
  for (const each of ["tasks.md", "spec.md"].filter((each) => !canRewrite(files[each] ?? ""))) {
    warnings.push(
      `${path.join(folder, each)} has characters that are not UTF-8, so it will not be ticked. Correct them.`,
    );
  }
  const shelved = tasks.filter((task) => task.status === "shelved").map(({ id }) => id);
  if (shelved.length > 0)
    warnings.push(`Deferred or skipped in ${name}, so not run: ${shelved.slice(0, 20).join(", ")}.`);
  return {
    name,
    file,
    title: stated("title") ?? /^\uFEFF?# +(.*\S)/m.exec(specText)?.[1] ?? name,
    files,
    tasks,
    spec: readSpec(path.join(folder, "spec.md"), specText),
    tdd: isTestFirst(dig(metadata, "testMode")) ?? isTestFirst(stated("test_mode")),
    warnings,
  };
}
