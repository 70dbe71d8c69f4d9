import { describeFailure } from "./feedback.ts";
import { lineOf, listNames } from "./lookup.ts";
import type { State } from "./state.ts";
import type { Task, Waiver } from "./task.ts";
import { failureIn } from "./trials.ts";

export function waiversNeeded({ attempt, faulty }: Task): Waiver[] {
  const needed: Waiver[] = [];
  if (failureIn(attempt?.trials.earlier)) needed.push("gate-change");
  if (faulty && failureIn(attempt?.trials.regression)?.verdict !== "failed") needed.push("no-regression-test");
  return needed;
}

/** What there is to accept, for a reviewer or the user. */
export function describeWaiver(state: State, task: Task, waiver: Waiver): string {
  if (waiver === "no-regression-test") {
    return `The fix in task ${task.id} has no test that fails without it. Its author says: ${task.report?.noRegressionTest}`;
  }
  const failure = failureIn(task.attempt?.trials.earlier);
  const paths = listNames(Object.keys({ ...task.attempt?.earlier, ...lineOf(state, task).earlier }));
  const headline = `Task ${task.id} passes only because tests, or what a check runs, were changed: ${paths}.`;
  return failure
    ? `${headline}\nWith the earlier versions: ${describeFailure(failure)}.\n${failure.output.slice(-3000)}`
    : headline;
}

export function waiverQuestion(state: State, task: Task, waiver: Waiver): string {
  return `${describeWaiver(state, task, waiver)}\nAnswer "accept" to allow it. Any other answer goes back to the author.`;
}
