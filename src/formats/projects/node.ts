import { z } from "zod";
import { isTestFile } from "../../core/test-files.ts";
import { type Commands, canBeCheck, type Tree, withCalled } from "./kind.ts";

type Manager = "npm" | "pnpm" | "yarn" | "bun";

const strings = z.record(z.string(), z.string().catch("")).catch({});
const manifestSchema = z.object({
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
  packageManager: z.string().catch(""),
  workspaces: z.unknown().optional(),
});
type Manifest = z.infer<typeof manifestSchema>;

const LOCKFILES: Record<Manager, string[]> = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};
const SCRIPTS = {
  lint: ["lint", "lint:check", "lint:ci"],
  typecheck: ["typecheck", "type-check", "check-types", "check:types", "tsc"],
  build: ["build"],
  test: ["test", "test:ci", "test:run", "test:unit"],
  coverage: ["coverage", "test:coverage", "test:cov"],
  migrate: ["migrate:up", "db:migrate:up", "migrate", "db:migrate", "migrate:latest", "migration:run"],
  rollback: [
    "migrate:down",
    "db:migrate:down",
    "rollback",
    "db:rollback",
    "migrate:rollback",
    "migrate:undo",
    "db:migrate:undo",
    "migration:revert",
  ],
};
/** npm's own placeholder, and scripts that only print or exit. */
const PLACEHOLDER = /^\s*((echo\b("[^"]*"|'[^']*'|[^&|;"'])*?)(\s*(&&|;)\s*exit \d)?|exit \d|true|:)?\s*$/;

export function nodeProject(tree: Tree): Commands | undefined {
  if (!tree.has("package.json")) return undefined;
  const manifest = readManifest(tree, "package.json");
  // The check then fails with npm's own account of the mistake.
  if (!manifest) return { test: "npm test" };
  const manager = findManager(tree, manifest);
  const isMonorepo = manifest.workspaces !== undefined || /^packages:/m.test(tree.text("pnpm-workspace.yaml"));
  const packages = tree.files
    .filter((file) => isMonorepo && /^([^/]+\/){1,3}package\.json$/.test(file) && !isTestFile(file))
    .flatMap((file) => readManifest(tree, file) ?? []);
  // By default pnpm installs before it runs a script, and so writes a lockfile.
  const pnpm = tree.has("pnpm-lock.yaml") ? "pnpm" : "pnpm --config.verify-deps-before-run=false";
  const program = manager === "pnpm" ? pnpm : manager;

  const script = (names: string[]): string | undefined => {
    const own = names.find((name) => isUsable(manifest, name));
    if (own) return own === "test" && manager !== "bun" ? `${program} test` : `${program} run ${own}`;
    const shared = names.find((name) => {
      const having = packages.filter((it) => name in it.scripts);
      return having.length > 0 && having.every((it) => isUsable(it, name));
    });
    if (!shared) return undefined;
    return {
      npm: `npm run ${shared} --workspaces --if-present`,
      pnpm: `${pnpm} -r --if-present run ${shared}`,
      yarn: isBerry(tree, manifest)
        ? `yarn workspaces foreach -At run ${shared}`
        : `npm run ${shared} --workspaces --if-present`,
      bun: `bun run --filter '*' ${shared}`,
    }[manager];
  };
  const test = script(SCRIPTS.test) ?? withoutWatching(manifest);
  const appScript = ["dev", "start"].find((name) => manifest.scripts[name]);
  // Most servers read PORT. These take only a flag.
  const needsFlag = /^(vite|astro dev|ng serve)\b[^&|;]*$/.test(manifest.scripts[appScript ?? ""] ?? "");
  const port = needsFlag ? `${manager === "npm" ? " --" : ""} --port "$PORT"` : "";
  return {
    setup: install(tree, manifest, manager),
    lint: script(SCRIPTS.lint),
    typecheck: script(SCRIPTS.typecheck),
    build: script(SCRIPTS.build),
    // Create React App watches unless CI is set.
    test: test && /\b(react-scripts|craco) test\b/.test(manifest.scripts.test ?? "") ? `CI=true ${test}` : test,
    coverage: script(SCRIPTS.coverage) ?? (test && coverage(manifest, test)),
    migrate: script(SCRIPTS.migrate),
    rollback: script(SCRIPTS.rollback),
    app: appScript && `${program} run ${appScript}${port}`,
  };
}

function readManifest(tree: Tree, file: string): Manifest | undefined {
  try {
    return manifestSchema.parse(JSON.parse(tree.text(file)));
  } catch {
    return undefined;
  }
}

function findManager(tree: Tree, { packageManager }: Manifest): Manager {
  const managers = Object.keys(LOCKFILES) as Manager[];
  return (
    managers.find((name) => packageManager.startsWith(`${name}@`)) ??
    managers.find((name) => LOCKFILES[name].some(tree.has)) ??
    (tree.has("pnpm-workspace.yaml") ? "pnpm" : "npm")
  );
}

function isBerry(tree: Tree, { packageManager }: Manifest): boolean {
  return tree.has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(packageManager);
}

function isUsable({ scripts }: Manifest, name: string): boolean {
  const called = (body: string): string[] =>
    [...body.matchAll(/\b(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)/g)].map(([, script = ""]) => script);
  const text = withCalled(name, new Map(Object.entries(scripts)), called);
  return !PLACEHOLDER.test((scripts[name] ?? "").slice(0, 500)) && canBeCheck(text);
}

/** A test script that is one runner with a watch flag still says how to run the tests. */
function withoutWatching({ scripts }: Manifest): string | undefined {
  const once = (scripts.test ?? "").replace(/ --watch(All)?(?= |$)/, "").replace(/^vitest (watch|dev)\b/, "vitest run");
  if (!/^(jest|vitest|mocha|ava|node)\b[^&|;]*$/.test(once) || !canBeCheck(once)) return undefined;
  return once.startsWith("node") ? once : `node_modules/.bin/${once}`;
}

function install(tree: Tree, manifest: Manifest, manager: Manager): string {
  const isLocked = LOCKFILES[manager].some(tree.has);
  if (manager === "npm" && isLocked) return "npm ci --no-audit --no-fund";
  if (manager === "yarn" && isBerry(tree, manifest)) {
    return isLocked ? "yarn install --immutable" : "yarn install --no-immutable && rm yarn.lock";
  }
  if (isLocked) return `${manager} install --frozen-lockfile`;
  if (manager !== "npm") return `${manager} install ${manager === "bun" ? "--no-save" : "--no-lockfile"}`;
  const command = "npm install --no-package-lock --no-audit --no-fund";
  const { dependencies, devDependencies, workspaces, scripts } = manifest;
  const hasWork =
    Object.keys({ ...dependencies, ...devDependencies }).length > 0 ||
    workspaces ||
    scripts.prepare ||
    scripts.postinstall;
  // Starting npm takes longer than all the rest of preparing a workspace, but a task may add the first dependency.
  return hasWork ? command : `if grep -qi dependencies package.json; then ${command}; fi`;
}

function coverage({ scripts, devDependencies }: Manifest, test: string): string {
  const script = scripts.test ?? "";
  const passing = (flags: string): string => `${test}${test.startsWith("npm") ? " --" : ""} ${flags}`;
  if (/^(c8|nyc)\b/.test(script)) return test;
  if (/(^|&& )jest\b[^&|;]*$/.test(script)) return passing("--coverage --coverageReporters=text");
  if (/(^|&& )vitest\b[^&|;]*$/.test(script)) return passing("--coverage.enabled --coverage.reporter=text");
  if (/^node [^&|;]*--test\b/.test(script) && canBeCheck(script) && !("c8" in devDependencies)) {
    return script.replace(/^node/, "node --experimental-test-coverage");
  }
  return `npx --yes ${"nyc" in devDependencies ? "nyc" : "c8"} --reporter=text ${test}`;
}
