// A base that already fails is reported before any model is paid.

import type { Rule } from "./events.ts";
import { describeFailure } from "./feedback.ts";
import { lineOf, listNames } from "./lookup.ts";
import { USER } from "./member.ts";
import type { Plan } from "./plan.ts";
import { ask, consents, hasQuestion, opensWith } from "./questions.ts";
import { refuse } from "./refusal.ts";
import type { Line, State } from "./state.ts";
import type { Task } from "./task.ts";
import { checksOn, type Evidence, holds, startTrial } from "./trials.ts";

export function* advanceBaseline(state: State, line: Line): Rule {
  const repo = line.repo.name;
  if (line.job || hasQuestion(state, (question) => question.repo === repo)) return;
  if (!line.baseline) {
    const checks = state.plan.tasks.every(({ debate }) => debate) && state.plan.tasks.length > 0 ? [] : checksOn(line);
    const owner = { repo, name: "baseline" } as const;
    return yield* startTrial(state, { owner, repo, commit: line.tip, tree: line.tree, checks, rerun: true });
  }
  const failures = failuresOf(line);
  if (failures.length === 0 || state.plan.repair || !state.plan.branch) {
    return yield { type: "LineOpened", repo, tolerated: {} };
  }
  if (!line.presumed && seemsToRepair(state.plan, failures))
    return yield { type: "LineOpened", repo, tolerated: {}, presumed: true };
  const text = [
    line.presumed
      ? "The checks fail before any change, for a reason that the goal does not cover. No code has been changed."
      : "The checks fail before any change, so no member has been started.",
    // A set-up that fails does so for every check.
    ...new Map(
      failures.map((each) => [each.output, `${describeFailure(each)}:\n${each.output.slice(-2000).trim()}`]),
    ).values(),
    "Answer with one of:",
    ...(failures.every(isItemised)
      ? [
          `- "accept", to allow these failures and no new ones: ${listNames(
            failures.flatMap(({ tests }) => tests?.failed ?? []),
            10,
          )}`,
        ]
      : []),
    '- "repair", if making them pass is the team\'s task',
    '- "retry", once you have fixed the cause outside the repository',
    `- "run <command>", with a narrower command for the check "${failures[0]?.name}"`,
  ].join("\n");
  yield* ask(state, { kind: "base", repo, to: USER, text });
}

const CHECKS = "(tests?|specs?|suite|build|ci|checks?|lint(er|ing)?|type ?check(ing)?|type errors?)";
const NAMES_A_FAILURE = new RegExp(
  [
    `\\b(failing|failed|broken|red)( \\S+){0,2} ${CHECKS}\\b`,
    `\\b${CHECKS}( \\S+){0,3} (fail(s|ed|ing|ures?)?|(is|are) (broken|red))\\b`,
    `\\b(make|get)( \\S+){0,3} ${CHECKS} (to )?(pass(ing)?|green)\\b`,
    `\\b(fix|repair)( the| our| my| all){0,2} ${CHECKS}\\b`,
  ].join("|"),
  "i",
);
/** A shorter name, such as "add", may be in a goal by chance. */
const TELLING_NAME = 12;

/** No model has been paid yet, so only the goal's words can tell. */
function seemsToRepair({ failingBase, goal }: Plan, failures: Evidence[]): boolean {
  // A check that cannot run at all is more often the machine's fault than the code's.
  if (failures.some(({ verdict }) => verdict === "broken")) return false;
  if (failingBase !== "repair-if-named") return failingBase === "repair";
  const names = failures.flatMap(({ tests }) => tests?.failed ?? []).map((name) => name.split(/::| > /).at(-1) ?? name);
  return NAMES_A_FAILURE.test(goal) || names.some((name) => name.length >= TELLING_NAME && goal.includes(name));
}

/** A gate: a member that finds the base's failure to be another matter hands the choice back to the user. */
export function* presumedRepair(state: State, task: Task): Rule<boolean> {
  const line = lineOf(state, task);
  if (!line.presumed || task.result?.repairsBase !== false) return true;
  yield { type: "LineClosed", repo: line.repo.name };
  return false;
}

function failuresOf(line: Line): Evidence[] {
  return (line.baseline ?? []).filter((evidence) => !holds(evidence));
}

function isItemised({ verdict, tests }: Evidence): boolean {
  return verdict === "failed" && (tests?.failed.length ?? 0) > 0;
}

/** A word such as "continue" is a command to the shell too, and one that always passes. So a command must look like one. */
function commandIn(answer: string): string | undefined {
  const runner =
    /^(\.{0,2}\/\S|(node|npm|npx|pnpm|yarn|bun|deno|python3?|pytest|uv|poetry|cargo|sh|bash) +\S|go (test|vet|build)\b|make( [\w-]+)?$)/;
  const text = answer.trim();
  return runner.test(text) ? text : /^run:?\s+`?(.+?)`?$/is.exec(text)?.[1];
}

export function* answerBaseline(line: Line, answer: string): Rule {
  const repo = line.repo.name;
  const failures = failuresOf(line);
  if (opensWith(answer, "repair")) return yield { type: "LineOpened", repo, tolerated: {} };
  if (opensWith(answer, "retry")) return yield { type: "BaselineReset", repo, commands: {} };
  if (opensWith(answer, "no|stop|cancel")) refuse("To give up on this team, run `ropeteam delete`.");
  const command = commandIn(answer);
  if (command) return yield { type: "BaselineReset", repo, commands: { [failures[0]?.name ?? "test"]: command } };
  if (!consents(answer)) refuse('Answer "accept", "repair", "retry", or "run <command>".');
  const opaque = failures.find((failure) => !isItemised(failure));
  if (opaque) {
    refuse(
      `The check "${opaque.name}" gives no per-test results, so new failures could not be told from these. Answer with a narrower command, or one that prints TAP or JUnit XML.`,
    );
  }
  const tolerated = Object.fromEntries(failures.flatMap(({ name, tests }) => (tests ? [[name, tests]] : [])));
  yield { type: "LineOpened", repo, tolerated };
}
