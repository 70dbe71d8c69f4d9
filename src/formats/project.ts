import type { Check } from "../core/plan.ts";
import { cargoProject, goProject } from "./projects/compiled.ts";
import { CHECK_NAMES, COMMAND_NAMES, type Commands, type Tree } from "./projects/kind.ts";
import { makeProject } from "./projects/make.ts";
import { nodeProject } from "./projects/node.ts";
import { pythonProject } from "./projects/python.ts";

export interface Project {
  /** Cheapest first. */
  checks: Check[];
  setup?: string;
  /** Starts the app on `$PORT`. */
  app?: string;
  /** Runs the tests and prints their coverage. */
  coverage?: string;
  migrate?: string;
  rollback?: string;
}

const LANGUAGES = [nodeProject, pythonProject, goProject, cargoProject];

/** Finds the commands of the project at a repository's root. `files` are the committed paths. */
export function detectProject(files: string[], read: (path: string) => string | undefined): Project {
  const paths = new Set(files);
  const tree: Tree = {
    files,
    has: (path) => paths.has(path),
    text: (path) => ((paths.has(path) && read(path)) || "").replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"),
  };
  const languages = LANGUAGES.flatMap((detect) => detect(tree) ?? []);
  const make = makeProject(tree);
  const joined = (name: keyof Commands): string | undefined =>
    languages.flatMap((commands) => commands[name] ?? []).join(" && ") || undefined;
  // A Makefile's target and a package's script are the project's own word. The rest is convention.
  const command = (name: keyof Commands): string | undefined =>
    languages.length === 1 && tree.has("package.json") ? (joined(name) ?? make[name]) : (make[name] ?? joined(name));

  const checks = CHECK_NAMES.flatMap((name) => {
    const found = command(name);
    return found ? [{ name, command: found }] : [];
  });
  const named = COMMAND_NAMES.map((name) => [name, command(name)]).filter(([, found]) => found);
  const [setup, app] = [joined("setup"), languages.find((it) => it.app)?.app];
  return { checks, ...(setup && { setup }), ...(app && { app }), ...Object.fromEntries(named) };
}
