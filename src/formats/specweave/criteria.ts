import { type Field, type Row, readFields, readRows } from "./rows.ts";
import { boxOf, type Edit } from "./status.ts";

export interface Criterion {
  text: string;
  /** Empty if it has no checkbox, or is ticked. */
  tick: Edit[];
}

export interface Spec {
  /** By id, in upper case. */
  criteria: Map<string, Criterion>;
  /** The `**Project**` of each user story that has one, by the story's id in upper case. */
  projects: Map<string, string>;
}

const ID = /\bAC-((?:[a-z\d]{1,12}-){0,3}[a-z]{0,6})(\d{1,6})([a-z]?)\b/.source;
const LINK = new RegExp(
  `${ID}(?:\\s?(?:\\.{2,3}|…|–|through|thru|to)\\s?(?:AC-\\1)?(\\d{1,6})\\b|((?:(?:/|, ?)-?\\d{2}\\b(?![%-]))+))?`,
  "gi",
);
const DEFINITION = new RegExp(`^\\s*(?:(?:#{1,6}|[-*+]|\\d+[.)])\\s*)?(?:\\[.{0,2}\\]\\s*)?[*_\`[]{0,3}(${ID})`, "i");
const LINKING = /^(?:(?:satisfies|linked|covers)(?: acs?)?|acs?|ac-ids?|acceptance(?: criteria)?|references|refs)$/;
const LONGEST_RANGE = 100;

/** The ids that a task's fields link or, with no such field, its title names, with ranges (`AC-US1-01..04`) spelled out. */
export function linkedCriteria(title: string, fields: Field[]): string[] {
  const texts = fields
    .filter(({ label }) => LINKING.test(label))
    .flatMap(({ value, items }) => [
      /^\W*(?:none|n\/a)\b/i.test(value) ? "" : value,
      ...items.map((row) => DEFINITION.exec(row.text)?.[1] ?? ""),
    ]);
  const ids = [...(texts.length > 0 ? texts.join("\n") : title).matchAll(LINK)].flatMap(
    ([, stem, first = "", letter, last, more]) => {
      const length = Math.min(Number(last ?? first) - Number(first), LONGEST_RANGE);
      const range = Array.from({ length }, (_, offset) =>
        String(Number(first) + offset + 1).padStart(first.length, "0"),
      );
      return [first + letter, ...range, ...(more?.match(/\d+/g) ?? [])].map((number) =>
        `AC-${stem}${number}`.toUpperCase(),
      );
    },
  );
  return [...new Set(ids)];
}

export function readSpec(file: string, text: string): Spec {
  const spec: Spec = { criteria: new Map(), projects: new Map() };
  let story: Row | undefined;
  for (const row of readRows(file, text).filter(({ literal }) => !literal)) {
    if (row.depth && /\bUS-?\w/.test(row.text)) story = row;
    else if (row.depth && row.depth <= (story?.depth ?? 0)) story = undefined;
    const project = story && readFields([row]).find(({ label }) => label === "project");
    if (project) spec.projects.set(/\bUS-?\w+/.exec(story?.text ?? "")?.[0].toUpperCase() ?? "", project.value);

    const [whole, id] = DEFINITION.exec(row.text) ?? [];
    if (!whole || !id) continue;
    const criterion = spec.criteria.get(id.toUpperCase()) ?? {
      text: row.text
        .slice(whole.length)
        .replace(/^[*_`\]:\s]+/, "")
        .trim(),
      tick: [],
    };
    const box = boxOf(row);
    if (box?.status === "open") criterion.tick.push(...box.tick);
    spec.criteria.set(id.toUpperCase(), criterion);
  }
  return spec;
}
