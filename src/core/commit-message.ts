import type { State } from "./state.ts";
import type { Task } from "./task.ts";

const SUBJECT_LENGTH = 72;

/** The subject is the start of the member's summary, which knows better than the task what was done. */
export function commitMessage({ plan }: State, task: Task): string {
  const text = (task.report?.summary.trim() || task.spec.do.trim() || task.id).replaceAll("\0", "");
  const sentence = text.split(/(?<=\.)\s|\n/, 1)[0]?.replace(/\.$/, "") ?? text;
  const subject = sentence.length > SUBJECT_LENGTH ? `${sentence.slice(0, SUBJECT_LENGTH - 1).trimEnd()}…` : sentence;
  const body = text.length > subject.length + 1 ? `${text}\n\n` : "";
  return `${subject}\n\n${body}Ropeteam-Task: ${plan.team}/${task.id}\n`;
}
