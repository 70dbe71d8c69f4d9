import { stripVTControlCharacters } from "node:util";
import { MAXIMUM } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";

/** A line of a squad message, without the Markdown that models dress it in. */
export interface Line {
  number: number;
  /** Without its quote, heading or list marker. Empty for a blank line, a rule or a fence. */
  text: string;
  /** What stands before the colon, in lower case. A line of a few words with no colon is all label. */
  label: string;
  /** What stands after the colon. Absent if there is none. */
  value?: string;
  listed: boolean;
  /** The number of an item in a numbered list. */
  ordinal?: string;
  indented: boolean;
  fence: boolean;
}

const MARKER = /^(?:> ?){0,4}(?:#{1,6} )?(?:([-*+•–—])(?: |$))?(?:\[[ x]\] )?(?:(\*\*)?(\d{1,9})[.)](\*\*)? )?/i;
const LABEL = /^([*_`]{0,3})([a-z][a-z\d #-]{0,30}?)([*_`]{0,3})(?: \(\d{1,4}[a-z ]{0,12}\))? ?(?:([:：])|$)/i;
const RULE = /^[-=_*─━═—–]{3,}$/;

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

export function readLine(raw: string, number: number): Line {
  const whole = oneLine(raw);
  const fence = /^(?:> ?)?(?:`{3,}|~{3,}) ?[\w-]*$/.test(whole);
  const [marker = "", bullet, boldOpen, ordinal, boldClose] = MARKER.exec(whole) ?? [];
  const rest = whole.slice(marker.length);
  const blank = fence || (bullet === undefined && RULE.test(rest));
  const text = blank ? "" : `${boldClose ? "" : (boldOpen ?? "")}${rest}`;
  const [head = "", open = "", label = "", close, colon] = LABEL.exec(text) ?? [];
  let value = text.slice(head.length);
  if (open && !close) {
    if (value.startsWith(open)) value = value.slice(open.length);
    else value = value.replace(open, "");
  }
  return {
    number,
    text,
    label: label.trim().toLowerCase().replaceAll("-", " "),
    ...(colon && { value: value.trim() }),
    listed: bullet !== undefined || ordinal !== undefined,
    ...(ordinal && { ordinal }),
    indented: /^[ \t\u00a0]/.test(raw),
    fence,
  };
}

/** The lines from a message's first field on. The prose above it is dropped. */
export function messageLines(text: string, title: string, fields: string[]): Line[] {
  if (text.length > MAXIMUM.fileBytes) refuse(`The ${title} is over ${MAXIMUM.fileBytes} bytes. Shorten it.`);
  const lines = stripVTControlCharacters(text)
    .split(/\r\n?|\n/)
    .map((raw, index) => readLine(raw, index + 1));
  const heading = new RegExp(`^[^a-z]{0,20}${title.replace(" ", "[ _-]")}`, "i");
  const top = lines.findIndex((line) => heading.test(line.text));
  if (top < 0) refuse(`There is no ${title} here. Start it with the line "${title}".`);
  const first = lines.findIndex((line, index) => index > top && fields.includes(line.label));
  return first < 0 ? [] : lines.slice(first);
}

export function badLine(line: Line, fix: string): never {
  const shown = line.text.length > 80 ? `${line.text.slice(0, 80)}…` : line.text;
  return refuse(`Line ${line.number} (${JSON.stringify(shown)}): ${fix}`);
}

/** Splits `NO -- the reason` after the word that `words` matches at its start. The word is in lower case. */
export function verdict(value: string, words: RegExp): { word: string; reason: string } | undefined {
  const [lead = ""] = /^[^\p{L}\d]{0,8}/u.exec(value) ?? [];
  const [word] = words.exec(value.slice(lead.length)) ?? [];
  if (word === undefined) return undefined;
  const rest = value.slice(lead.length + word.length).replace(/^[*_`\]"]{0,4} ?/, "");
  // What is left of the format's own "[YES | NO]" is no choice.
  if (/^[|/]/.test(rest)) return undefined;
  const reason = /^\((.*)\)\.?$/.exec(rest)?.[1] ?? rest.replace(/^(?:-{1,3}|[–—:,;.]) ?/, "");
  return { word: word.toLowerCase(), reason };
}

export function isNone(text: string): boolean {
  return /^[*_"([]{0,3}(?:none|n\/a|nothing)(?: needed| required| identified)?[*_")\].]{0,4}$/i.test(text);
}
