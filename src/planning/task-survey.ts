import type { TaskSpec } from "../core/plan.ts";

export interface Question {
  id: string;
  title: string;
}

/** One read-only turn that says true or false of each of an increment's tasks. `answer` gives a condition's key. */
export function survey(
  id: string,
  instruction: string,
  questions: Question[],
): { task: TaskSpec; answer(about: string): string } {
  const fieldOf = (about: string): string => about.replaceAll(".", "_");
  return {
    task: {
      id,
      do: [instruction, ...questions.map((each) => `- ${fieldOf(each.id)}: ${each.title}`)].join("\n"),
      after: [],
      role: "qa-reviewer",
      writes: "nothing",
      checks: [],
      result: {
        type: "object",
        properties: Object.fromEntries(questions.map((each) => [fieldOf(each.id), { type: "boolean" }])),
      },
    },
    answer: (about) => `${id}.${fieldOf(about)}`,
  };
}
