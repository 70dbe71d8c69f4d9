// Tells a check's own helpers from the code that it tests, which a script imports in just the same way.
import { isTestFile } from "./test-files.ts";

const TOOLING = String.raw`(scripts?|tools|tooling|\.?ci|qa|checks?|lint|verify|rules|\.claude|\.github|\.husky)`;
const AT_ROOT = new RegExp(`^${TOOLING}(/|[-_.][^/]*$)`);
const TOOL_FOLDER = new RegExp(`^((?!(src|lib|app)/)[^/]+/)*?${TOOLING}/`);
const ENDINGS = [".js", ".cjs", ".mjs", ".ts", ".mts", ".json"];

/** Whether the path is in a folder such as `scripts/` or `ci/`, outside the source. */
export function isTooling(path: string): boolean {
  return AT_ROOT.test(path) || TOOL_FOLDER.test(path);
}

/** The files that Node may load for this path. A folder's index counts only among tools: `src` is what is tested. */
export function moduleFiles(path: string): string[] {
  if (ENDINGS.some((ending) => path.endsWith(ending))) return [path, path.replace(/js$/, "ts")];
  const stems = isTooling(`${path}/`) ? [path, `${path}/index`] : [path];
  return [path, ...stems.flatMap((stem) => ENDINGS.map((ending) => stem + ending))];
}

/** The tools that a script in any language but the shell's may import, read or start. They need not exist. */
export function helpersOf(script: string, text: string, cwd: string): string[] {
  // Whatever a test imports is under test.
  if (isTestFile(script) || !(/\.([cm]?[jt]s|py|rb|php|pl)$/.test(script) || text.startsWith("#!"))) return [];
  const quoted = [...text.matchAll(/(["'`])(.*?)\1/g)].flatMap(([, , inside = ""]) => inside.split(/\s+/));
  const named = [
    ...quoted.filter((word) => /^[\w./-]+$/.test(word) && /[./]\w/.test(word)),
    ...[...text.matchAll(/\brequire_relative[ (]["']([^"'\n]+)/g)].map(([, name]) => `${name}.rb`),
    ...(/\.py$/.test(script) || /^#!.*python/.test(text) ? pythonImports(text) : []),
  ];
  const home = TOOL_FOLDER.exec(script)?.[0];
  return named
    .flatMap((name) => [join(`${script}/..`, name), join(cwd, name)])
    .flatMap((path) => (/\.(py|rb|sh)$/.test(path) ? [path] : moduleFiles(path)))
    .filter((path) => AT_ROOT.test(path) || (home !== undefined && path.startsWith(home)));
}

function pythonImports(text: string): string[] {
  const imports = text.matchAll(/^[ \t]*(?:from (\.*)([\w.]*) )?import (\([^()]*\)|.+)/gm);
  return [...imports].flatMap(([, dots = "", from = "", names = ""]) => {
    const up = "../".repeat(Math.max(0, dots.length - 1));
    const modules = [from, ...(names.match(/[\w.]+/g) ?? []).map((name) => (from ? `${from}.${name}` : name))];
    return modules
      .filter(Boolean)
      .map((module) => up + module.replaceAll(".", "/"))
      .flatMap((path) => [`${path}.py`, `${path}/__init__.py`]);
  });
}

/** A path from the repository's root, which it cannot leave. */
export function join(folder: string, relative: string): string {
  const parts: string[] = [];
  for (const part of `${folder}/${relative}`.split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}
