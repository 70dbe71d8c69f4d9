import { MAXIMUM } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import { linkedCriteria } from "./criteria.ts";
import { isMarked, type Phase, readHeading, readPhase } from "./heading.ts";
import { type Field, type Row, readFields, readRows } from "./rows.ts";
import { boxOf, type Progress, readProgress } from "./status.ts";

/** A task as `tasks.md` gives it. */
export interface ListedTask extends Progress {
  id: string;
  line: number;
  title: string;
  /** Everything under its first line. */
  body: string;
  /** Its part of the file. */
  span: [start: number, end: number];
  /** Marked `[P]`, and counts the headings above it: a new phase starts a new parallel group. */
  parallelIn?: number;
  phase?: Phase;
  /** The text of its dependency field. */
  dependsOn?: string;
  criteria: string[];
  story?: string;
  /** The repository that it names, in an umbrella project. */
  project?: string;
}

export const TASK_ID =
  /T(?:[-–‑]?\d{1,9}|-[A-Z]{1,6}-?\d{1,9})[a-zA-Z]?(?:\.\d+|-(?:[A-Z]{1,12}|\d+)(?![a-z-]))?(?![a-z\d])/;
const LEAD = /^\s*(?:#{1,6}|[-*+]|\d+[.)])?\s*(?:\[.?\]\s*)?[^\p{L}\d]{0,8}(?:\[(?:P|RED|GREEN|REFACTOR)\] ){0,2}/u;
const NAMED = new RegExp(`^(?:Task:? )?([Tt]${TASK_ID.source.slice(1)})(?:\\.\\.|-|–)?(?:T-?\\d+)?`);
const NUMBERED = /^Task #?(\d{1,9}(?:\.\d+)?)\b/i;

interface Section {
  id: string;
  title: string;
  head: Row;
  body: Row[];
  group: number;
}

export function readTaskList(file: string, text: string): { tasks: ListedTask[]; warnings: string[] } {
  const rows = readRows(file, text);
  const sections = findSections(rows);
  const warnings = checkFences(file, rows, sections);
  if (sections.length === 0) refuse(`${file} has no tasks. Write each as "### T-001: title" or "- [ ] T-001: title".`);
  if (sections.length > MAXIMUM.tasks) refuse(`${file} has over ${MAXIMUM.tasks} tasks. Split the increment.`);
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const lines = new Map<string, number>();
  const tasks = sections.map((section) => {
    const earlier = lines.get(taskKey(section.id));
    if (earlier)
      refuse(`${file}:${section.head.number}: ${section.id} is also on line ${earlier}. Give each task its own id.`);
    lines.set(taskKey(section.id), section.head.number);
    return readTask(section, lineEnd);
  });
  return { tasks, warnings };
}

/** `T-001`, `T001` and `t-1` are one task. */
export function taskKey(id: string): string {
  return id.toUpperCase().replace(/^T[-–‑]?0*/, "");
}

/** Tasks have ids. Only a file with none is read by its "Task 1" headings or, failing those, by its checklist. */
function findSections(rows: Row[]): Section[] {
  const name = (pattern: RegExp, row: Row): RegExpExecArray | null => pattern.exec(row.text.replace(LEAD, ""));
  const headed = new Set(rows.flatMap((row) => (row.depth && name(NAMED, row)?.[1]) || []).map(taskKey));
  let count = 0;
  const ways: ((row: Row) => [id: string, title: string] | undefined)[] = [
    (row) => {
      const found = row.depth || boxOf(row) ? name(NAMED, row) : null;
      // A checklist that repeats the headings is a summary of them.
      if (!found?.[1] || /-NOTES?$/.test(found[1]) || (!row.depth && headed.has(taskKey(found[1])))) return undefined;
      return [found[1].replace(/^t/, "T").replace(/[–‑]/, "-"), found.input.slice(found[0].length)];
    },
    (row) => {
      const found = row.depth ? name(NUMBERED, row) : null;
      return found ? [`T-${found[1]}`, found.input.slice(found[0].length)] : undefined;
    },
    (row) =>
      /^\S/.test(row.text) && boxOf(row) ? [`T-${++count}`, row.text.slice(row.text.indexOf("]") + 1)] : undefined,
  ];
  for (const way of ways) {
    const sections = split(rows, way);
    if (sections.length > 0) return sections;
  }
  return [];
}

function split(rows: Row[], starts: (row: Row) => [id: string, title: string] | undefined): Section[] {
  const sections: Section[] = [];
  let current: Section | undefined;
  let group = 0;
  for (const row of rows) {
    const [id, title = ""] = (!row.literal && starts(row)) || [];
    const { depth } = current?.head ?? {};
    if (id) {
      current = { id, title, head: row, body: [], group };
      sections.push(current);
    } else if (row.depth && row.depth <= (depth ?? 6)) {
      current = undefined;
      group++;
    } else if (!depth && /^[^\s*]|^\* /.test(row.text) && !row.literal) current = undefined;
    else current?.body.push(row);
  }
  return sections;
}

/** A fence that never closes, or one inside another, hides the tasks after it. */
function checkFences(file: string, rows: Row[], sections: Section[]): string[] {
  const known = new Set(sections.map(({ id }) => taskKey(id)));
  const hidden = rows.flatMap((row) => {
    const id = row.literal === "fence" && /^#{2,4} /.test(row.text) && NAMED.exec(row.text.replace(LEAD, ""))?.[1];
    return id && !known.has(taskKey(id)) ? [{ id, row }] : [];
  });
  const [first] = hidden;
  if (!first) return [];
  const opened = rows.findLastIndex((row) => row.literal !== "fence" && row.text !== "") + 1;
  const marks = rows.slice(opened).filter((row) => /^\s*(?:```|~~~)/.test(row.text));
  const closed = marks.length > 1 && marks.at(-1) === rows.findLast((row) => row.text.trim() !== "");
  const lost = hidden.find(({ row }) => row.number > opened);
  if (lost && !closed)
    refuse(`${file}:${marks[0]?.number}: This code fence never closes, and hides ${lost.id}. Close it.`);
  const ids = [...new Set(hidden.map(({ id }) => id))].slice(0, 10).join(", ");
  return [
    `${file}:${first.row.number}: ${ids} in a code fence will not run. If that is a mistake, close the fence above.`,
  ];
}

function readTask({ id, title, head, body, group }: Section, lineEnd: string): ListedTask {
  // What follows a rule may be the file's footer, with a Status of its own.
  const rule = body.findIndex((row, index) => index > 1 && !row.literal && /^-{3,}\s*$/.test(row.text));
  const own = rule < 0 ? body : body.slice(0, rule);
  const fields = readFields([head, ...own]);
  const field = (labels: RegExp): Field | undefined => fields.find(({ label }) => labels.test(label));
  const depends = field(/^(?:depends(?: on)?|dependenc(?:y|ies)|blocked by|prerequisites?|after)$/);
  const last = body.at(-1) ?? head;
  const heading = readHeading(head.text, title);
  const parallel = isMarked(heading, /\[P\]/i) || /^(?:yes|true|\[P\])/i.test(field(/^parallel/)?.value ?? "");
  return {
    id,
    line: head.number,
    title: title.replace(/^[\]*`]{0,3}\s*[:：.–—-]?(?:\*\*)?/, "").trim(),
    body: body
      .map((row) => row.text)
      .join("\n")
      .trim()
      .replace(/\n-{3,9}$/, "")
      .trim(),
    span: [head.start, last.start + last.text.length],
    ...readProgress(head, heading, own, fields, lineEnd),
    parallelIn: parallel ? group : undefined,
    phase: readPhase(heading, field(/^(?:tdd )?phase$|^tdd$/)?.value ?? ""),
    dependsOn: depends && [depends.value, ...depends.items.map((row) => row.text)].join("\n"),
    criteria: linkedCriteria(title, fields),
    story: /US-?\w+/i.exec(field(/^(?:user )?story$/)?.value ?? "")?.[0],
    project: field(/^(?:project|repo|repository)$/)?.value,
  };
}
