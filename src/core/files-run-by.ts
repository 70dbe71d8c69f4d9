import picomatch from "picomatch";
import { parseObject } from "./manifests.ts";
import { helpersOf, isTooling, join, moduleFiles } from "./tooling.ts";

/** Gives a file's text by its path from the repository's root. */
export type ReadFile = (path: string) => Promise<string | undefined>;

const TOKEN = /(?<=^|\s)#.*|[;&|(){}\n`]|[<>]+&?|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\{[^}\n]*\}|[^\s;&|(){}<>`"'])+/g;
/** Words that come before the real program. */
const PREFIX =
  /^(\w+=.*|-.*|\d+[smh]?|!|if|then|else|elif|do|while|until|exec|time|env|timeout|command|nice|npx|bunx|cross-env)$/;
/** Programs whose arguments are the thing under test, or plain text. */
const READERS =
  /^(test|\[\[?|e?grep|rg|cat|ls|echo|printf|wc|head|tail|rm|mkdir|touch|cp|mv|git|eslint|tsc|biome|prettier|ruff|mypy|pyright|flake8|pylint|black|shellcheck|gofmt|gcc|g\+\+|cc|clang|javac|rustc)$/;
const CONFIG_FLAG = /^(--config(-file)?|--rcfile|--project|-p|-c)$/;
const SHELL = /^(sh|bash|dash|zsh|source|\.)$/;
const NODE = /^(node|tsx|ts-node|bun)$/;
const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|run-s|run-p|npm-run-all)$/;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const MOST_STEPS = 2_000;

/**
 * The files that decide what these shell commands run, followed through package scripts, shell scripts, Makefiles
 * and the helpers of other scripts. It holds every word that could be such a path, whether or not the file exists.
 * `list` gives every path in the repository, and is called only for a glob.
 */
export async function filesRunBy(
  commands: string[],
  read: ReadFile,
  list: () => Promise<string[]>,
): Promise<Set<string>> {
  const files = new Set<string>();
  const seen = new Set<string>();
  let everything: string[] | undefined;

  async function follow(script: string, start: string): Promise<void> {
    if (!isNew(`${start}\0${script}`)) return;
    let cwd = start;
    const loops = new Map<string, string[]>();
    for (const written of simpleCommands(script)) {
      const words = written.flatMap((word) => loops.get(word.replace(/^\$\{(\w+)\}$/, "$$$1")) ?? [word]);
      if (written[0] === "for") loops.set(`$${written[1]}`, written.slice(3));
      else if (words[0] === "cd") cwd = join(cwd, words[1] ?? "");
      // A `cd` may have ended with its subshell, so both folders count.
      else for (const folder of new Set([cwd, start])) await followCommand(words, folder);
    }
  }

  function isNew(step: string): boolean {
    return !seen.has(step) && seen.size <= MOST_STEPS && Boolean(seen.add(step));
  }

  async function followCommand([program = "", ...args]: string[], cwd: string): Promise<void> {
    const name = program.slice(program.lastIndexOf("/") + 1);
    if (PACKAGE_RUNNER.test(name))
      await followPackage(args, join(cwd, flagValue(args, /^(--prefix|-C|--dir|--cwd|-w|--workspace)$/) ?? ""));
    if (/^(g?make|\$MAKE)$/.test(name)) return followMake(args, join(cwd, flagValue(args, /^(-C|--directory)$/) ?? ""));
    if (SHELL.test(name) && /^-\w*c$/.test(args[0] ?? "")) return follow(args[1] ?? "", cwd);

    const reads = READERS.test(name) || args.some((arg) => /^(--check|py_compile)$/.test(arg));
    const named = reads
      ? args.filter((_, n) => name !== "grep" && name !== "node" && CONFIG_FLAG.test(args[n - 1] ?? ""))
      : args;
    const module = flagValue(args, /^-m$/)?.replaceAll(".", "/");
    const implied = [
      ...(module ? [`${module}.py`, `${module}/__main__.py`] : []),
      ...(/^(find|run-parts)$/.test(name) ? args.map((folder) => `${folder}/**`) : []),
    ];
    for (const word of [program, ...named, ...implied].filter((word) => !/^[-/]|\n/.test(word))) {
      // A variable at the start is most often the script's own folder or the root.
      const file = join(cwd, word.replace(/^\$\{?\w+\}?\//, ""));
      const isStarted = word === program || (SHELL.test(name) && !args.includes("-n"));
      const found = NODE.test(name) && word !== program ? moduleFiles(file) : [file];
      // Any other program's `src/*.js` is what it checks.
      const matched = (await expand(file)).filter((path) => isStarted || isTooling(path));
      for (const path of new Set([...found, ...matched])) await followFile(path, cwd, SHELL.test(name));
    }
  }

  async function expand(glob: string): Promise<string[]> {
    // A bare `*` is most often a branch of `case`.
    if (!/^[\w./*?@ -]+$/.test(glob) || !/[*?]/.test(glob) || !/\w/.test(glob)) return [];
    everything ??= await list();
    const matches = picomatch(glob);
    return everything.filter((path) => matches(path));
  }

  async function followFile(file: string, cwd: string, byShell: boolean): Promise<void> {
    files.add(file);
    const text = await read(file);
    if (text === undefined) return;
    if (byShell || /\.(ba)?sh$/.test(file) || /^#!.*\b(ba|da|z)?sh\b/.test(text)) {
      await follow(text, cwd);
      await follow(text, join(file, ".."));
    } else if (isNew(`${cwd}\0\0${file}`)) {
      for (const helper of new Set(helpersOf(file, text, cwd))) await followFile(helper, cwd, false);
    }
  }

  async function followPackage(args: string[], cwd: string): Promise<void> {
    const manifest = join(cwd, "package.json");
    files.add(manifest);
    const scripts = Object.entries(parseObject((await read(manifest)) ?? "")?.scripts ?? {});
    const wanted = args.map((arg) => (arg === "t" ? "test" : arg));
    for (const [name, script] of scripts) {
      const runs = wanted.some(
        (arg) =>
          [arg, `pre${arg}`, `post${arg}`].includes(name) ||
          (arg.endsWith("*") && name.startsWith(arg.replace(/\*+$/, ""))),
      );
      if (runs) await follow(String(script), cwd);
    }
  }

  async function followMake(args: string[], cwd: string): Promise<void> {
    const given = flagValue(args, /^(-f|--file|--makefile)$/);
    const names = new Set(given ? [given] : MAKEFILES);
    let text = "";
    for (const name of names) {
      files.add(join(cwd, name));
      const part = (await read(join(cwd, name))) ?? "";
      for (const [, included = ""] of part.matchAll(/^[-s]?include[ \t]+(.+)/gm))
        for (const file of included.trim().split(/\s+/)) names.add(file);
      text += `${part}\n`;
    }
    for (const recipe of recipesOf(text, args)) await follow(recipe, cwd);
  }

  for (const command of commands) await follow(command, "");
  return files;
}

/** Each command of a script as its words, from the program on, without quotes or the targets of `>`. */
function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  let previous = "";
  // `$(dirname "$0")/x` is looked for beside the script.
  const plain = script.replace(/\\\r?\n/g, " ").replace(/\$\(dirname [^)\n]*\)/g, ".");
  for (const [token] of plain.matchAll(TOKEN)) {
    const words = commands.at(-1) ?? [];
    if (/^[;&|(){}\n`]$/.test(token)) commands.push([]);
    else if (!/^[#<>]/.test(token) && !previous.startsWith(">")) {
      const word = token.replace(/"((?:[^"\\]|\\.)*)"|'([^']*)'/g, "$1$2");
      if (words.length > 0) words.push(...(/^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word]));
      else if (!PREFIX.test(word)) words.push(word);
    }
    previous = token;
  }
  return commands.filter((words) => words.length > 0);
}

/** The recipe lines of the targets named in `args`, or else of the first target, and of all that they need. */
function recipesOf(makefile: string, args: string[]): string[] {
  const joined = makefile.replaceAll("\r\n", "\n").replaceAll("\\\n", " ");
  const variables = new Map(
    [...joined.matchAll(/^(\w+)[ \t]*[:?]?=[ \t]*(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  const text = joined.replace(/\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? `$${name}`);
  const rules = [...text.matchAll(/^([^\s.#:=][^\n:=]*)::?(?!=)([^\n;]*);?(.*(?:\n(?:[\t#].*)?$)*)/gm)].map(
    ([, targets = "", needs = "", recipe = ""]) => ({
      targets: targets.trim().split(/\s+/),
      needs: needs.trim().split(/\s+/),
      lines: recipe.split("\n").map((line) => line.replace(/^[\s@+-]+/, "")),
    }),
  );
  const named = args.filter((arg) => rules.some(({ targets }) => targets.includes(arg)));
  const wanted = new Set(named.length > 0 ? named : rules[0]?.targets);
  const byTarget = Map.groupBy(
    rules.flatMap((rule) => rule.targets.map((target) => ({ ...rule, target }))),
    ({ target }) => target,
  );
  for (const target of wanted)
    for (const need of byTarget.get(target)?.flatMap(({ needs }) => needs) ?? []) wanted.add(need);
  return rules.filter(({ targets }) => targets.some((target) => wanted.has(target))).flatMap(({ lines }) => lines);
}

function flagValue(args: string[], flag: RegExp): string | undefined {
  return args.find((_, n) => flag.test(args[n - 1] ?? ""));
}
