/** Cheapest first. */
export const CHECK_NAMES = ["lint", "typecheck", "build", "test"] as const;

/** These run only where a preset names them. */
export const COMMAND_NAMES = ["coverage", "migrate", "rollback"] as const;

/** What one kind of project runs. Each must stay one step when joined to another with `&&`. */
export type Commands = Partial<Record<(typeof CHECK_NAMES | typeof COMMAND_NAMES)[number] | "setup" | "app", string>>;

/** A repository's committed files. */
export interface Tree {
  files: string[];
  has(path: string): boolean;
  /** With no BOM or CRLF, and empty for a missing file. */
  text(path: string): string;
}

const WATCHES =
  /--watch(All)?(?![\w-]|[= ]false)|\b(nodemon|watchexec|ptw|vitest (watch|dev)|cargo watch|cypress open)\b/;
const WATCHES_BRIEFLY = /\b(tsc|mocha|ava|vitest|rollup|webpack|vite|babel) [^&|;\n]*?(?<= )-w\b/;
const REWRITES = /--(fix|write|apply)(?![\w-]|[= ]false)|\b(gofmt|goimports|prettier) [^&|;\n]*?(?<= )-w\b/;
const FORMATS = /(?:^|[\s@])(black|isort|ruff format|cargo fmt|go fmt)(?![\w-])(?![^&|;\n]*--(check|diff))/;

/** A check must end by itself, and judge the files as they are. */
export function canBeCheck(script: string): boolean {
  return ![WATCHES, WATCHES_BRIEFLY, REWRITES, FORMATS].some((pattern) => pattern.test(script));
}

/** The text of a script or target, and of all those that it runs. */
export function withCalled(name: string, bodies: Map<string, string>, called: (body: string) => string[]): string {
  const names = new Set([name]);
  for (const each of names) for (const next of called(bodies.get(each) ?? "")) names.add(next);
  return [...names].map((each) => bodies.get(each) ?? "").join("\n");
}
