import type { Check } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { PROJECT_CONFIG } from "../formats/config.ts";
import type { PresetCheck } from "../formats/preset-schema.ts";
import { closest } from "../formats/spelling.ts";
import type { Setting } from "./draft.ts";

const COVERAGE = 80;

/** Turns a preset's names for checks into the project's commands. */
export function resolveChecks(
  wanted: PresetCheck[],
  setting: Setting,
  refuseOne: (index: number, cause: string) => never,
): Check[] {
  const { commands, config, repo, specweave } = setting;
  const checks = wanted.flatMap(({ name, run, steps, optional, coverage }, index): Check[] => {
    if (name === "all") return repo.checks;
    const lines = steps ? steps.map((step) => commands.get(step)) : [commands.get(name) ?? run];
    const missing = lines.indexOf(undefined);
    if (missing >= 0 && optional) return [];
    if (coverage === true && config.coverage === undefined && specweave.problem) refuse(specweave.problem);
    const target = coverage === true ? (config.coverage ?? COVERAGE) : coverage;
    if (missing >= 0) {
      for (const step of (steps ?? [name]).filter((each) => !commands.has(each)))
        refuseRun(missingCommand(step, setting), setting, (cause) => refuseOne(index, cause));
      return [{ name, command: "false", coverage: target }];
    }
    // Each step keeps to itself, whatever operators or comments it has.
    const command = lines.length > 1 ? lines.map((line) => `(${line}\n)`).join(" && ") : String(lines[0]);
    return [{ name, command, coverage: target }];
  });
  return [...new Map(checks.map((check) => [check.name, check])).values()];
}

/** A dry run still shows its graph, and warns. */
export function refuseRun(cause: string, { request, warnings }: Setting, refuse: (cause: string) => never): void {
  if (!request.dryRun) refuse(cause);
  warnings.push(`A real run would be refused. ${cause}`);
}

export function missingCommand(name: string, { commands }: Setting): string {
  const likely = closest(name, commands.keys());
  const line = `${name === "test" ? "checks" : "commands"}: { ${name}: <command> }`;
  const otherwise = likely ? ` Or did you mean "${likely}"?` : name === "test" ? ' Or pass --test "<command>".' : "";
  return `The project has no command named "${name}". Add this to ${PROJECT_CONFIG}: ${line}${otherwise && `.${otherwise}`}`;
}
