import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { refuse } from "../../core/refusal.ts";

/** A line of a Markdown file. Offsets count in the text as it was given, BOM and CRs included. */
export interface Row {
  number: number;
  start: number;
  text: string;
  /** It is in a code fence or a comment, so it is no task, field or criterion. */
  literal?: "fence" | "comment";
  /** A heading's level. */
  depth?: number;
}

/** The parser's time grows with the square of the number of lists, so it gets this many lines at once. */
const WINDOW = 100;
const INLINE = ["attention", "autolink", "codeText", "definition", "htmlText", "labelStartImage", "labelStartLink"];
/** People indent fields and headings without meaning code. */
const BLOCKS_ONLY = { extensions: [{ disable: { null: [...INLINE, "labelEnd", "codeIndented"] } }] };
const OPENER = /^[ \t]*```\w/m;
const TASK = /^#{2,4} T-?\d/m;
const TOO_DEEP = /^(?:[ \t]{0,8}(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){100}/;

export function readRows(file: string, text: string): Row[] {
  if (text.includes("\0")) refuse(`${file} is UTF-16 or binary, not UTF-8 text. Save it as UTF-8.`);
  let start = text.startsWith("\uFEFF") ? 1 : 0;
  const rows = text
    .slice(start)
    .split(/\r\n?|\n/)
    .map((line, index): Row => {
      if (TOO_DEEP.test(line)) refuse(`${file}:${index + 1}: This is nested too deeply. Flatten it.`);
      const row = { number: index + 1, start, text: line };
      start += line.length + (text.startsWith("\r\n", start + line.length) ? 2 : 1);
      return row;
    });

  markBlocks(rows);
  // This also finds the headings that Markdown would not show: `###T-001`, or one right under `<details>`.
  for (const row of rows) if (!row.literal) row.depth ??= /^\s*(#{1,6})(?=\s|T-?\d)/.exec(row.text)?.[1]?.length;
  return rows;
}

function markBlocks(rows: Row[]): void {
  let nested = false;
  for (let from = 0, size = WINDOW; from < rows.length; ) {
    let to = from + size;
    // No list item goes on past a line that starts at the margin.
    while (to < rows.length && to < from + 2 * size && !/^\S/.test(rows[to]?.text ?? "")) to++;
    const part = rows.slice(from, to);
    const blocks = fromMarkdown(part.map((row) => row.text).join("\n"), BLOCKS_ONLY).children;
    let taken = part.length;
    for (const block of blocks) {
      const line = block.position?.start.line ?? 1;
      const last = block === blocks.at(-1);
      const cutShort = last && to < rows.length && (block.type === "code" || block.type === "html");
      const opensAnother = block.type === "code" && OPENER.test(block.value);
      // A fence inside a fence ends the outer one early, and what should have ended it then swallows the next tasks.
      // So does the end of a list item's fence whose code was not indented.
      const suspect = nested || /^\s/.test(part[line - 1]?.text ?? "");
      const stray = suspect && block.type === "code" && !block.lang && (opensAnother || last) && TASK.test(block.value);
      if (cutShort || stray) {
        taken = cutShort ? line - 1 : line;
        break;
      }
      nested ||= opensAnother;
      mark(block, part);
    }
    from += taken;
    size = taken === 0 ? size * 2 : WINDOW;
  }
}

function mark(node: Nodes, rows: Row[]): void {
  const { start, end } = node.position ?? { start: { line: 1 }, end: { line: 0, column: 0 } };
  const own = (): Row[] => rows.slice(start.line - 1, end.column === 1 ? end.line - 1 : end.line);
  if (node.type === "code") for (const row of own()) row.literal = "fence";
  else if (node.type === "html" && node.value.trimStart().startsWith("<!--"))
    for (const row of own()) row.literal = "comment";
  else if (node.type === "heading" && /^T-?\d/.test(own()[0]?.text ?? ""))
    Object.assign(own()[0] ?? {}, { depth: node.depth });
  else if ("children" in node) for (const child of node.children) mark(child, rows);
}

export interface Field {
  /** In lower case. */
  label: string;
  value: string;
  /** The offset of its value. */
  start: number;
  row: Row;
  /** Its label is not bold and it is nested in a list, so it may be ordinary text: a column named `status`. */
  doubtful: boolean;
  /** The list under a field that has no value of its own. */
  items: Row[];
}

const BOLD_LABEL = /(?:\*\*|__)([a-z][a-z ()-]{0,30}?) ?(?:(?:\*\*|__) ?[:：]|[:：] ?(?:\*\*|__)?)\s{0,40}/;
const PLAIN_LABEL = /(status|depends on|dependencies|blocked by|satisfies acs?|acs?|user story) ?[:：]\s{0,40}/;
const LABEL = new RegExp(
  `(?:^\\s{0,40}(?:[-*+>]\\s{1,4})?|\\s{0,4}[|·•]\\s{0,4})(?:${BOLD_LABEL.source}|${PLAIN_LABEL.source})|\\s(?=\\*\\*status)${BOLD_LABEL.source}`,
  "gi",
);

/** `**Label**: value`, one or several to a line. */
export function readFields(rows: Row[]): Field[] {
  const fields: Field[] = [];
  let open: Field | undefined;
  for (const row of rows) {
    const labels = row.literal ? [] : [...row.text.matchAll(LABEL)];
    if (!row.literal && /^\s*(?:[-*+]|\d+\.)\s/.test(row.text)) open?.items.push(row);
    else if (row.text.trim() && !/^\s/.test(row.text)) open = undefined;
    labels.forEach((found, index) => {
      const at = found.index + found[0].length;
      const label = (found[1] ?? found[2] ?? found[3] ?? "").trim().toLowerCase();
      const value = row.text.slice(at, labels[index + 1]?.index).trimEnd();
      const field = {
        label,
        value,
        start: row.start + at,
        row,
        doubtful: Boolean(found[2]) && /^\s+[-*+]/.test(row.text),
        items: [],
      };
      fields.push(field);
      if (value === "") open = field;
    });
  }
  return fields;
}
