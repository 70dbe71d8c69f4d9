import type { Change } from "./change.ts";
import { compareManifests, isLockfile, isManifest } from "./manifests.ts";
import { holdsTests } from "./test-files.ts";

/** Files that a test runner, linter or package manager reads without being told to. */
const RUNNER_CONFIG = new RegExp(
  `(^|/)(${[
    String.raw`conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|\.coveragerc|(site|user)customize\.py`,
    String.raw`\.flake8|\.?ruff\.toml|\.?mypy\.ini|pyrightconfig\.json|\.pylintrc`,
    String.raw`(vite|vitest|jest|playwright|cypress|ava|karma|eslint|nyc)\.(config|conf|workspace|setup)(\.\w+)+|setupTests\.\w+`,
    String.raw`\.(mocharc|nycrc|c8rc|taprc|eslintrc)(\.\w+)?|\.eslintignore|biome\.jsonc?|tsconfig(\.\w+)?\.json`,
    String.raw`\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|bunfig\.toml|turbo\.json`,
    String.raw`\.cargo/config(\.toml)?|nextest\.toml|\.golangci\.\w+|\.rspec|phpunit\.xml(\.dist)?|[jJ]ustfile|Taskfile\.ya?ml|Rakefile`,
  ].join("|")})$`,
);

/** Programs in these come first on a check's `PATH`, and so can stand in for its runner. The folder may be a link. */
const SHIM = /(^|\/)(node_modules(\/\.bin(\/|$)|$)|\.venv(\/|$))|^venv(\/|$)/;

/**
 * Tells what a change means for the gates. `run` holds the files that the checks' commands lead to. `read` gives the
 * file's text on either side, and an empty one where it is absent.
 */
export async function classifyChange(
  path: string,
  kind: Change["kind"],
  run: Set<string>,
  read: (side: "before" | "after") => Promise<string>,
): Promise<Pick<Change, "test" | "guarded" | "dependencies">> {
  if (SHIM.test(path)) return { test: false, guarded: true, dependencies: false };
  const test = await holdsTests(path, () => read(kind === "added" ? "after" : "before"));
  const existingTest = test && kind !== "added";
  if (isLockfile(path)) return { test, guarded: false, dependencies: true };
  const edit = isManifest(path) ? compareManifests(path, await read("before"), await read("after")) : undefined;
  if (edit) {
    // A new package's own scripts weaken nothing that ran before.
    const counts = kind !== "added" || run.has(path) || !path.includes("/");
    const dependencies = edit.onlyDependencies && kind !== "deleted";
    return { test, guarded: !dependencies && (existingTest || (counts && edit.checks)), dependencies };
  }
  return { test, guarded: existingTest || RUNNER_CONFIG.test(path) || (run.has(path) && !test), dependencies: false };
}
