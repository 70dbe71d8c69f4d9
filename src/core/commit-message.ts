import type { State } from "./state.ts";
import type { Task } from "./task.ts";

const SUBJECT_LENGTH = 72;

/** Without a subject from the member, its summary knows better than the task what was done. */
export function commitMessage({ plan }: State, { id, report, spec }: Task): string {
  const text = report?.summary.trim() || spec.do.trim() || id;
  const [first = ""] = (report?.subject?.trim() || text).split(/(?<=\.)\s|\n/, 1);
  const sentence = first.replace(/\.$/, "");
  const subject =
    sentence.length > SUBJECT_LENGTH ? `${sentence.slice(0, SUBJECT_LENGTH).replace(/\s+\S*$/, "")}…` : sentence;
  const body = text.replace(/\.$/, "") === subject ? "" : `${text}\n\n`;
  return `${subject}\n\n${body}Ropeteam-Task: ${plan.team}/${id}\n`.replace(/(?![\n\t])\p{Cc}/gu, "");
}
