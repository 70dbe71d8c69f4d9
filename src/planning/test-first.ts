import type { TaskSpec } from "../core/plan.ts";
import { TEST_GLOBS } from "../core/test-files.ts";
import { type Question, survey } from "./task-survey.ts";

const UNTESTABLE =
  "These tasks will be done test first. No work has begun, so review nothing and give no findings. In your result, set a task to true only if no new test could fail before it and pass after it: documents, configuration, a pure refactoring, a manual step, or tests of code that is written by then. If in doubt, set it to false.";

/**
 * Puts a task that must show failing tests before each of `proven`. Some work can have no such test, and its author
 * must not be the one to say so: a reviewer names those tasks first.
 */
export function withFailingTests(tasks: TaskSpec[], proven: TaskSpec[], prefix: string): TaskSpec[] {
  if (!proven[0]) return tasks;
  const questions = proven.map((task): Question => ({ id: task.id, title: task.do.replace(/\n.*/s, "") }));
  const { task: triage, answer } = survey(`${prefix}untestable`, UNTESTABLE, questions);
  const needsRed = new Set(proven);
  const grown = tasks.flatMap((task): TaskSpec[] => {
    if (!needsRed.has(task)) return [task];
    const red: TaskSpec = {
      id: `${task.id}-red`,
      do: `Write the failing tests for ${task.id}, which a teammate then implements: ${task.do}`,
      after: [...task.after, triage.id],
      when: { [answer(task.id)]: [false, "none"] },
      otherwise: `The reviewer found that ${task.id} can have no failing test`,
      repo: task.repo,
      role: "red",
      criteria: task.criteria,
      owns: TEST_GLOBS,
      red: true,
    };
    return [red, { ...task, after: [...task.after, red.id] }];
  });
  return [{ ...triage, repo: proven[0].repo }, ...grown];
}
