import picomatch from "picomatch";
import { isTestFile, TEST_GLOBS } from "../core/test-files.ts";
import { type Layout, survey } from "./projects/survey.ts";

/** Conventional folders, and the other names that projects give them. No name appears twice. */
const SYNONYMS: Record<string, string[]> = {
  api: ["routes", "routers", "controllers", "handlers", "server", "backend"],
  services: ["service"],
  components: ["ui", "frontend", "client"],
  pages: ["views", "screens", "templates"],
  types: ["typings", "interfaces"],
  utils: ["util", "helpers"],
  shared: ["common"],
  migrations: ["migrate", "alembic"],
  prisma: [],
  drizzle: [],
  e2e: ["cypress", "playwright"],
};
const SCHEMA_FOLDERS = ["migrations", "prisma", "drizzle"];
const KNOWN = new Set(Object.entries(SYNONYMS).flat(2));
/** A longer list gives way to a glob, or keeps its first entries. */
const MOST_PATTERNS = 6;

/** Maps `src/`, `tests/`, their subfolders and the schema folders onto a repository. Other patterns stay as they are. */
export function mapScope(owns: string[], files: string[]): string[] {
  const layout = survey(files);
  const mapped = owns.flatMap((pattern) =>
    pattern.startsWith("!") ? mapPattern(pattern.slice(1), layout).map((it) => `!${it}`) : mapPattern(pattern, layout),
  );
  // An exclusion applies to the whole list, so a scope that also names tests can have none.
  const namesTests = owns.some((pattern) => !pattern.startsWith("!") && [pattern, `${pattern}x`].some(isTestFile));
  const exclusions = owns.includes("src/") && !namesTests ? TEST_GLOBS.map((glob) => `!${glob}`) : [];
  return [...new Set([...mapped, ...exclusions])];
}

function mapPattern(pattern: string, layout: Layout): string[] {
  if (pattern === "src/") return allSource(layout);
  if (pattern === "tests/") return allTests(layout);
  const [, parent, name] = /^(?:(src|tests)\/)?([\w-]+)\/$/.exec(pattern) ?? [];
  if (name && parent === "src") return sourcePart(name, layout);
  if (name && parent === "tests") return testPart(name, layout);
  if (!name || !SCHEMA_FOLDERS.includes(name)) return [pattern];
  const found = layout.folders.filter((folder) => isCalled(name, folder));
  return found.length > MOST_PATTERNS ? [`**/${name}/**`] : orCreated(found, name, pattern);
}

function allSource({ sources, extensions, rootExtensions }: Layout): string[] {
  // Until there is code, nothing says where it belongs.
  if (extensions.length === 0) return ["**"];
  const folders = distinct(sources.map((it) => it.pattern));
  if (folders.length > MOST_PATTERNS) return [`**/*.${either(extensions)}`];
  // Any new folder can be a Go package.
  const go = extensions.includes("go") ? ["**/*.go"] : [];
  const atRoot = rootExtensions.filter((extension) => extension !== "go");
  const created = folders.length + go.length === 0 ? ["src/"] : [];
  return [...folders, ...created, ...go, ...(atRoot.length > 0 ? [`*.${either(atRoot)}`] : [])];
}

function allTests({ testFolders, otherTests, extensions }: Layout): string[] {
  const folders = distinct(testFolders.map((it) => it.pattern));
  if (folders.length > MOST_PATTERNS || folders.length + otherTests.length === 0) return ["tests/", ...TEST_GLOBS];
  const examples = [...otherTests, ...(extensions.includes("go") ? ["a_test.go", "testdata/a"] : [])];
  return [...(folders.length > 0 ? folders : ["tests/"]), ...globsFor(examples)];
}

function sourcePart(name: string, { folders, sources, extensions }: Layout): string[] {
  // `components/utils/` belongs to the components, but `pages/api/` is how Next.js keeps its API.
  const isOutermost = (folder: string): boolean =>
    folder
      .split("/")
      .slice(0, -2)
      .every((part) => !KNOWN.has(part) || (part === "pages" && name === "api"));
  // Elsewhere, `web/` is as often the server's.
  const isIt = (folder: string): boolean =>
    isCalled(name, folder) || (name === "components" && /^(apps|packages)\/web\/$/.test(folder));
  const found = folders.filter((folder) => isIt(folder) && isOutermost(folder) && !isTestFile(`${folder}x`));
  const homes = sources.map((it) => it.home).filter((home) => home !== "cmd/" && isOutermost(`${home}x/`));
  const isFlat = extensions.includes("go") || sources.some((it) => KNOWN.has(it.folder.slice(0, -1)));
  const home = homes.find((it) => it.startsWith("src/")) ?? homes[0] ?? (isFlat ? "" : "src/");
  return orCreated(found.slice(0, MOST_PATTERNS), name, `${home}${name}/`);
}

function testPart(name: string, layout: Layout): string[] {
  const { folders, testFolders, otherTests, extensions } = layout;
  const isOwnFolder = (folder: string): boolean => name === "e2e" && !folder.slice(0, -1).includes("/");
  const found = folders.filter(
    (folder) => isCalled(name, folder) && (isOwnFolder(folder) || testFolders.some((it) => isChild(it.folder, folder))),
  );
  const parents =
    name === "unit" ? distinct(testFolders.map((it) => it.pattern)) : [testFolders[0]?.folder ?? "tests/"];
  const created = (parents.length > 0 ? parents : ["tests/"]).map((parent) => `${parent}${name}/`);
  const own = found.length > 0 ? found : created;
  if (name !== "unit") return own.slice(0, MOST_PATTERNS);

  // Tests beside the code are unit tests. Tied to the source folders, they stay narrower than all tests.
  const examples = [
    ...otherTests.filter((file) => !/e2e|cypress/.test(file)),
    ...(extensions.includes("go") ? ["a_test.go"] : []),
  ];
  const roots = distinct(layout.sources.map((it) => it.pattern.slice(0, -1))).slice(0, MOST_PATTERNS);
  const beside = globsFor(examples).flatMap((glob) => [
    ...(roots.length > 0 ? [`${either(roots)}/${glob}`] : []),
    ...(layout.rootExtensions.length > 0 ? [glob.replace("**/", "")] : []).filter((it) => !it.endsWith("**")),
  ]);
  return [...own.slice(0, MOST_PATTERNS), ...beside];
}

/** A folder found only under another name leaves the conventional one free to be made. */
function orCreated(found: string[], name: string, created: string): string[] {
  return found.some((folder) => `/${folder}`.endsWith(`/${name}/`)) ? found : [...found, created];
}

function isCalled(name: string, folder: string): boolean {
  const last = folder.split("/").at(-2)?.toLowerCase() ?? "";
  return last === name || (Object.hasOwn(SYNONYMS, name) && SYNONYMS[name]?.includes(last) === true);
}

function isChild(parent: string, folder: string): boolean {
  return folder.startsWith(parent) && folder.indexOf("/", parent.length) === folder.length - 1;
}

function globsFor(tests: string[]): string[] {
  return TEST_GLOBS.filter((glob) => {
    const matches = picomatch(glob, { dot: true });
    return tests.some((file) => matches(file));
  });
}

function either(names: string[]): string {
  return names.length > 1 ? `{${names.join(",")}}` : names.join("");
}

function distinct(names: string[]): string[] {
  return [...new Set(names)];
}
