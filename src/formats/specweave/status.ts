import { type Heading, isMarked, isStruck } from "./heading.ts";
import type { Field, Row } from "./rows.ts";

/** Replaces `length` characters at `start`. */
export interface Edit {
  start: number;
  length: number;
  text: string;
}

export interface Progress {
  /** A `shelved` task was deferred, skipped or cancelled. */
  status: "open" | "done" | "shelved";
  /** What marks it as done. */
  tick: Edit[];
}

const BOX = /\[(\s{0,2}|\s?[xX✓✔~/>-]\s?)\]/;
const LIST_BOX = new RegExp(`^\\s*(?:#{1,6}\\s*|(?:[-*+]|\\d+[.)])\\s+)?${BOX.source}`);
const DONE = /(?:completed?|done|finished|implemented|closed|shipped)\b(?! (?:when|once|if|after)\b)/;
const PART = /(?:partial(?:ly)?|partly|in part|mostly|half)/.source;
const PARTLY = `(?:${DONE.source}(?:[ ,:—–-]{1,3}(?:only )?${PART}\\b| \\(${PART}\\))|${PART}[ -]${DONE.source})`;
const OPEN =
  /(?:pending|not[ _-]?(?:started|done|completed?)|to[ _-]?do|open|planned|in[ _-]?progress|started|incomplete|blocked|partial|wip)\b/;
const SHELVED =
  /(?:deferred|skipped|descoped|cancell?ed|dropped|waived|obsolete|superseded|abandoned|not needed|won'?t (?:do|fix)|n\/a)\b/;
const STATUS = new RegExp(
  `^([*_\`]{0,2})(?:${BOX.source})?([^\\p{L}\\d([]{0,8})(?:(?!${PARTLY})(${DONE.source})|(${PARTLY}|${OPEN.source})|(${SHELVED.source}))?`,
  "iu",
);
const PUT_OFF = new RegExp(`^\\W{0,4}${SHELVED.source}`, "i");
const BARE = new RegExp(
  `^\\s*(?:[-*+]\\s+)?(?=${BOX.source}[\\s*]*(?:$|(?:${DONE.source}|${OPEN.source}|${SHELVED.source})[\\s*]*(?:$|[(✅—-])))`,
  "i",
);

/** Reads a task's Status field or, failing that, its own checkbox, its heading, or the checklist in its body. */
export function readProgress(head: Row, heading: Heading, body: Row[], fields: Field[], lineEnd: string): Progress {
  const candidates = fields.filter(({ label }) => label === "status");
  const field =
    candidates.find(({ value }) => BOX.test(value.slice(0, 8))) ??
    candidates.find(({ value, doubtful }) => !doubtful || STATUS.exec(value)?.slice(4).some(Boolean));
  const own = boxOf(head);
  const stated = field?.value ? fromText(field.value, field.start) : undefined;
  if (own && stated)
    return { status: own.status === "open" ? stated.status : own.status, tick: [...own.tick, ...stated.tick] };
  if (own ?? stated) return (own ?? stated) as Progress;
  const steps = fromChecklist(field?.items ?? []);
  if (steps) return steps;
  if (field)
    return {
      status: "open",
      tick: [{ start: field.start, length: 0, text: `${/\s$/.test(field.row.text) ? "" : " "}[x] completed` }],
    };

  const prose = body.filter((row) => !row.literal);
  for (const row of prose) {
    const lead = BARE.exec(row.text)?.[0].length;
    if (lead !== undefined) return fromText(row.text.slice(lead), row.start + lead);
  }
  const trailing = /\s\[[ xX]\](?: \w+)?\s*$/.exec(head.text);
  if (trailing) return fromText(trailing[0].slice(1), head.start + trailing.index + 1);
  const finished = isMarked(heading, /✅|[[(](?:done|completed?)[\])]/i) || fromChecklist(prose)?.status === "done";
  const underline = head.text.trimStart().startsWith("#") ? undefined : body[0];
  const above = underline ?? head;
  const text = `${lineEnd}**Status**: [x] completed`;
  return {
    status: finished ? "done" : isStruck(heading) ? "shelved" : "open",
    tick: [{ start: above.start + above.text.length, length: 0, text }],
  };
}

/** The checkbox that a line starts with. */
export function boxOf(row: Row): Progress | undefined {
  const [whole, inside = ""] = LIST_BOX.exec(row.text) ?? [];
  if (whole === undefined) return undefined;
  const edit = { start: row.start + whole.length - inside.length - 1, length: inside.length, text: "x" };
  return /[x✓✔]/i.test(inside)
    ? { status: "done", tick: [] }
    : { status: inside.includes("-") ? "shelved" : "open", tick: [edit] };
}

function fromChecklist(rows: Row[]): Progress | undefined {
  const boxes = rows.flatMap((row) => boxOf(row) ?? []);
  if (boxes.length === 0) return undefined;
  return {
    status: boxes.some(({ status }) => status === "open") ? "open" : "done",
    tick: boxes.flatMap(({ tick }) => tick),
  };
}

/** A checkbox outranks the word beside it. */
function fromText(value: string, start: number): Progress {
  const [whole = "", emphasis = "", box, gap = "", done, open, shelved] = STATUS.exec(value) ?? [];
  if (box === undefined ? !open && !shelved && (done || /[✅✓✔☑]/u.test(gap)) : /[x✓✔]/i.test(box))
    return { status: "done", tick: [] };
  const putOff = shelved || box?.includes("-") || PUT_OFF.test(value.slice(whole.length));
  const from = start + emphasis.length;
  const boxLength = box === undefined ? 0 : box.length + 2;
  const edit = open
    ? { start: from, length: whole.length - emphasis.length, text: `[x] completed` }
    : { start: from, length: boxLength, text: box === undefined ? "[x] " : "[x]" };
  // Emphasis that opens between the box and the word has to stay, or its other half would be left alone.
  if (open && /[*_`]/.test(gap)) edit.text = `[x]${box === undefined ? " " : ""}${gap}completed`;
  return { status: putOff ? "shelved" : "open", tick: [edit] };
}
