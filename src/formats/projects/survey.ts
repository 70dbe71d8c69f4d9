import { isTestFile } from "../../core/test-files.ts";

/** Folders end in `/`. */
interface Place {
  folder: string;
  /** The same folder in every package of a monorepo, as a glob. */
  pattern: string;
}

/** Where a repository keeps its code and its tests. */
export interface Layout {
  /** Every folder but those of documents, tools and vendored code, outermost first. */
  folders: string[];
  /** The fullest first. `home` is where a new subfolder belongs. */
  sources: (Place & { home: string })[];
  /** The fullest first. */
  testFolders: Place[];
  /** Tests outside those folders. */
  otherTests: string[];
  extensions: string[];
  /** Of the code directly in the root. */
  rootExtensions: string[];
}

const CODE =
  /\.([cm]?[jt]s|[jt]sx|vue|svelte|astro|py|go|rs|rb|java|kt|scala|swift|php|exs?|dart|cs|cc?|cpp|hp?p?|lua|sh)$/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?)$/;
const ASIDE =
  /(^|\/)(\.[^/]+|node_modules|vendor|third_party)\/|^(docs?|examples?|scripts|tools|bench(es|marks?)?|dist|build)\//;
const SETTINGS = /^(\.|setup\.py$|noxfile\.py$|manage\.py$)|\.(config|conf|setup)\.|\.sh$/;
const TEST_FOLDER = /^(?:[^/]+\/)??(?:tests?|Tests)\/|^(?:spec|__tests__)\//;

export function survey(all: string[]): Layout {
  const files = all.filter((file) => !ASIDE.test(file));
  const tests = new Set(files.filter(isTestFile));
  const packages = new Set(files.filter((file) => MANIFEST.test(file) && !tests.has(file)).map(folderOf));
  const packageOf = (file: string): string => foldersOf(file).findLast((folder) => packages.has(folder)) ?? "";
  const place = (root: string, inside: string): Place => ({
    folder: root + inside,
    pattern: root.replace(/\/[^/]+\/$/, "/*/") + inside,
  });

  const testFolders: Place[] = [];
  const otherTests: string[] = [];
  for (const file of tests) {
    const root = packageOf(file);
    const inside = TEST_FOLDER.exec(file.slice(root.length))?.[0];
    if (inside) testFolders.push(place(root, inside));
    else otherTests.push(file);
  }

  const code = files.filter(
    (file) =>
      CODE.test(file) &&
      !tests.has(file) &&
      !file.startsWith("spec/") &&
      !SETTINGS.test(file.slice(packageOf(file).length)),
  );
  const pythonPackages = new Set(files.filter((file) => file.endsWith("/__init__.py")).map(folderOf));
  const sources = code.flatMap((file) => {
    const root = packageOf(file);
    const [inside = "", deeper] = foldersOf(file.slice(root.length));
    const isWrapper = inside === "src/" && !pythonPackages.has(root + inside) && pythonPackages.has(root + deeper);
    return root + inside ? [{ ...place(root, inside), home: root + (isWrapper ? deeper : inside) }] : [];
  });
  return {
    folders: [...new Set(files.flatMap(foldersOf))].sort((a, b) => a.length - b.length),
    sources: fullestFirst(sources),
    testFolders: fullestFirst(testFolders),
    otherTests,
    extensions: extensionsOf(code),
    rootExtensions: extensionsOf(code.filter((file) => !file.includes("/"))),
  };
}

function folderOf(file: string): string {
  return file.slice(0, file.lastIndexOf("/") + 1);
}

function foldersOf(file: string): string[] {
  return [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1));
}

function extensionsOf(files: string[]): string[] {
  return [...new Set(files.map((file) => file.slice(file.lastIndexOf(".") + 1)))].sort();
}

function fullestFirst<T extends Place>(places: T[]): T[] {
  const groups = [...Map.groupBy(places, (it) => it.folder).values()];
  return groups.sort((a, b) => b.length - a.length).flatMap((group) => group.slice(0, 1));
}
