import { MAXIMUM } from "../../core/plan.ts";
import { badLine, type Line } from "../squad-text.ts";
import { firstWord } from "./agents.ts";
import type { RequestedTask } from "./request.ts";

const FORM = '"Task 2: what to do -> Owner: agent-name (blocked by: 1)"';
const START = /^(\*\*|__)?task ?#?(\d{1,9}[a-z]?)(\*\*|__)? ?(?:[:.)：]|-{1,2}|[–—])/i;
const OWNER = /(?:(?:[-=–—]{1,2}>|[→⇒➔➜⟶(|,]|-{1,2}|[–—]) ?)?[*_]{0,2}\bowner[*_]{0,2} ?[:：](?:\*\*|__)?/gi;
const NOTE = /\b(blocked[ _-]?by|depends[ _-]on|after|parallel(?:[ _-](?:with|to))?)\b/i;

export function readTaskGraph(lines: Line[], names: Set<string>): RequestedTask[] {
  const entries = new Map<string, { line: Line; text: string }>();
  let last: { text: string } | undefined;
  for (const line of lines) {
    const [head = "", open, number, close] = START.exec(line.text) ?? [];
    const id = number?.toLowerCase() ?? (line.indented && last ? undefined : line.ordinal);
    if (id === undefined) {
      if (/^[*_]{0,2}(?:phase|wave|stage) \w/i.test(line.text) && line.text.search(OWNER) < 0) continue;
      if (!last || line.label === "owns") badLine(line, `write each task as ${FORM}. Owns belongs under an agent.`);
      last.text += ` ${line.text}`;
      continue;
    }
    if (entries.has(id)) badLine(line, "another task has this number. Number each task once.");
    if (entries.size === MAXIMUM.tasks) badLine(line, `a request holds ${MAXIMUM.tasks} tasks at most. Split it.`);
    const text = line.text.slice(head.length);
    const entry = { line, text: open && !close ? text.replace(open, "") : text };
    entries.set(id, entry);
    last = entry;
  }
  return [...entries].map(([id, { line, text }]) => {
    const task = readTask(id, line, text, names);
    const unknown = task.blockedBy.find((other) => other === id || !entries.has(other));
    if (unknown) badLine(line, `it cannot be blocked by ${unknown}. Name other tasks of this graph.`);
    return task;
  });
}

function readTask(id: string, line: Line, text: string, names: Set<string>): RequestedTask {
  const mark = [...text.matchAll(OWNER)].at(-1) ?? badLine(line, `this task has no owner. Write it as ${FORM}.`);
  const { word, rest } = firstWord(text.slice(mark.index + mark[0].length));
  const owner = word.toLowerCase();
  if (!names.has(owner)) badLine(line, `its owner must be a requested agent: ${[...names].join(", ")}.`);
  const second = /^(?:[,&+/]|and )/.exec(rest);
  if (second && names.has(firstWord(rest.slice(second[0].length)).word.toLowerCase())) {
    badLine(line, "a task has one owner. Give each agent a task of its own.");
  }

  let notes = rest;
  const description = text
    .slice(0, mark.index)
    .replace(/[([](?:blocked[ _-]?by|depends on|parallel with):? (?:tasks? )?#?\d[^()[\]]*[)\]]/gi, (note) => {
      notes += note;
      return "";
    })
    .trim();
  if (!description) badLine(line, `say what to do, as in ${FORM}.`);
  if (/(?:->|→) ?owner:/i.test(description)) badLine(line, `start each task on its own line, as ${FORM}.`);

  const blockedBy = new Set<string>();
  const parallelWith = new Set<string>();
  const [, ...parts] = notes.split(NOTE);
  for (let at = 0; at < parts.length; at += 2) {
    const [label = "", list = ""] = parts.slice(at, at + 2);
    const blocks = !/^parallel/i.test(label);
    const ids = readNumbers(list, line);
    if (blocks && ids.length === 0 && !/^after/i.test(label) && !/^[:* ]*(?:none|nothing|n\/a|[-–—] ?\))/i.test(list)) {
      badLine(line, 'list the blocking tasks by number, as in "(blocked by: 1, 3)".');
    }
    for (const other of ids) (blocks ? blockedBy : parallelWith).add(other);
  }
  return { id, description, owner, blockedBy: [...blockedBy], parallelWith: [...parallelWith] };
}

/** The numbers and ranges that a note starts with. Numbers in the remark after them are no tasks. */
function readNumbers(list: string, line: Line): string[] {
  const entry =
    /(?:[ ,;:&+#*_[]|and |tasks?){0,9}(\d{1,9}[a-z]?)\b(?: ?(?:[-–]|\.\.|to |through ) ?(?:task )?(\d{1,9})\b)?(?: \([a-z ]{1,60}\)(?=,))?/giy;
  return [...list.matchAll(entry)].flatMap(([, first = "", end]) => {
    if (end === undefined) return [first.toLowerCase()];
    const length = Number(end) - Number(first) + 1;
    if (!(length > 0 && length <= 100)) badLine(line, 'a range runs upward over 100 tasks at most, as in "1-3".');
    return Array.from({ length }, (_, offset) => String(Number(first) + offset));
  });
}
