import type { Severity } from "../../core/plan.ts";
import { inline, withLineEnds } from "./markdown.ts";

export const LEARNINGS_FILE = ".agentic/learnings.md";

/** `LRN` is a mistake and its fix; `KNW` is a fact about the project. */
export type Learning = { title: string; domain: string; source: string } & (
  | { kind: "LRN"; severity: Severity; pattern: string; fix: string }
  | { kind: "KNW"; fact: string; why: string }
);

/**
 * Adds entries to the file's text, which stays as it is. An entry whose title, pattern or fact is there already is
 * left out, so a repeated call adds nothing. `date` is YYYY-MM-DD.
 */
export function appendLearnings(existing: string | undefined, entries: Learning[], date: string): string {
  const text = existing?.trim() ? existing : "# Learnings\n";
  const day = date.replaceAll("-", "");
  const counters = { LRN: 0, KNW: 0 };
  const known = new Set<string>();
  for (const [, kind, entryDay, count, title = ""] of text.matchAll(/^\uFEFF?## \[(LRN|KNW)-(\d{8})-(\d+)\](.*)/gm)) {
    const counter = kind as Learning["kind"];
    if (entryDay === day) counters[counter] = Math.max(counters[counter], Number(count));
    known.add(essence(title));
  }
  for (const [, body = ""] of text.matchAll(/^(?:- )?\*\*(?:Pattern|Fact):?\*\*(.*)/gm)) known.add(essence(body));

  let added = "";
  for (const entry of entries) {
    const marks = [entry.title, entry.kind === "LRN" ? entry.pattern : entry.fact].map(essence).filter(Boolean);
    if (marks.length === 0 || marks.some((mark) => known.has(mark))) continue;
    for (const mark of marks) known.add(mark);
    const id = `${entry.kind}-${day}-${String(++counters[entry.kind]).padStart(3, "0")}`;
    const fields = Object.entries({ Discovered: date, ...fieldsOf(entry), Source: entry.source });
    added += `\n## [${id}] ${inline(entry.title)}\n\n`;
    added += fields.map(([label, value]) => `**${label}:** ${inline(value)}\n`).join("");
  }
  return added ? text + withLineEnds(text.endsWith("\n") ? added : `\n${added}`, text) : text;
}

function fieldsOf(entry: Learning): Record<string, string> {
  return entry.kind === "LRN"
    ? { Severity: entry.severity, Domain: entry.domain, Pattern: entry.pattern, Fix: entry.fix }
    : { Domain: entry.domain, Fact: entry.fact, "Why-it-matters": entry.why };
}

function essence(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
