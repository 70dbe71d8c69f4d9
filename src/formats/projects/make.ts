import { type Commands, canBeCheck, type Tree, withCalled } from "./kind.ts";

/** Targets, then prerequisites, then the recipe's lines. */
const RULE = /^([\w.-][\w. -]*)::?(?![:=])(.*(?:\n(?:[\t#].*)?$)*)/gm;

export function makeProject(tree: Tree): Commands {
  const makefile = tree.text(["GNUmakefile", "makefile", "Makefile"].find(tree.has) ?? "Makefile");
  const rules = new Map<string, string>();
  for (const [, targets = "", body = ""] of makefile.replaceAll("\\\n", " ").matchAll(RULE)) {
    const code = body.replace(/#.*/g, "");
    for (const target of targets.trim().split(/ +/)) rules.set(target, code + (rules.get(target) ?? ""));
  }
  const prerequisites = (body: string): string[] => body.split("\n", 1)[0]?.match(/[\w.-]+/g) ?? [];
  const target = (...names: string[]): string | undefined => {
    const found = names.find((name) => rules.has(name) && canBeCheck(withCalled(name, rules, prerequisites)));
    return found && `make ${found}`;
  };
  return {
    lint: target("lint"),
    typecheck: target("typecheck", "type-check"),
    build: target("build"),
    test: target("test", "tests") ?? (tree.has("package.json") ? undefined : target("check")),
    coverage: target("coverage", "cover"),
    migrate: target("migrate", "migrate-up", "db-migrate"),
    rollback: target("rollback", "migrate-down", "migrate-rollback", "db-rollback"),
  };
}
