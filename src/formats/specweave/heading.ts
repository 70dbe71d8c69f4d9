// A marker stands at one end of a task's title. Among its words, the same text is only part of the title.

export type Phase = "red" | "green" | "refactor";

/** A task's first line, around the words of its title. */
export interface Heading {
  /** Its checkbox, its id and any tags. */
  before: string;
  /** Without the id. */
  title: string;
  after: string;
}

const TAG = /\[[^[\]]*\]|\([^()]*\)|✅.{0,3}\b(?:completed?|done)\b.*/gi;
const PHASE = /(?:TDD[ :-]{1,2})?(RED|GREEN|REFACTOR)(?: [Pp]hase| PHASE)?/.source;
/** What sets a bare word apart from the title: "RED: …", "RED unit test for …", "GREEN Layer A". */
const APART = /[*_]{0,2}(?:\s?[:：—–/+]|\s-|$| (?:[\w-]+ )?tests?\b| (?:Layer|Step|Part) \w\b)/.source;

/** `title` is the end of `line`. */
export function readHeading(line: string, title: string): Heading {
  const words = title.replace(TAG, (tag) => " ".repeat(tag.length));
  const isLetter = (character: string): boolean => /[\p{L}`]/u.test(character);
  const characters = words.split("");
  const first = characters.findIndex(isLetter);
  return {
    before: first < 0 ? line : line.slice(0, line.length - title.length + first),
    title: title.trim(),
    after: first < 0 ? "" : title.slice(characters.findLastIndex(isLetter) + 1),
  };
}

export function isMarked({ before, after }: Heading, marker: RegExp): boolean {
  return marker.test(before) || marker.test(after);
}

/** The whole title is struck through, with or without its id. A remark may follow. */
export function isStruck({ before, title, after }: Heading): boolean {
  const end = title.lastIndexOf("~~");
  const withId = before.slice(0, before.search(/\d/)).includes("~~");
  return (
    before.includes("~~") && (withId || after.includes("~~") || /^~~\s*(?:[—–:(]|- |[A-Z]{4})/.test(title.slice(end)))
  );
}

/** A task that is both RED and GREEN is an ordinary one. */
export function readPhase({ before, title, after }: Heading, field: string): Phase | undefined {
  if (/\bRED\b.{1,12}\b(?:GREEN|Green)\b/.test(`${title} ${field}`)) return undefined;
  const found =
    new RegExp(`\\[${PHASE}\\]`, "i").exec(before) ??
    new RegExp(`[[(]${PHASE}[\\])]`).exec(`${before} ${after}`) ??
    new RegExp(`[[(](?=TDD)${PHASE}[\\])]`).exec(title) ??
    new RegExp(`^\\W{0,6}(?:(?=TDD|\\w+ [Pp]hase)${PHASE}\\b|${PHASE}${APART})|[—–-] ${PHASE}$`).exec(title) ??
    new RegExp(`^\\W{0,3}${PHASE}\\b`, "i").exec(field);
  return found?.slice(1).find(Boolean)?.toLowerCase() as Phase | undefined;
}
