import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { decisionRecord } from "../../src/formats/notes/decision-record.ts";
import { appendLearnings, type Learning } from "../../src/formats/notes/learnings.ts";
import { statusNote } from "../../src/formats/notes/status-note.ts";
import { appendTeamIndex, taskArtifact, teamReadme } from "../../src/formats/notes/team-docs.ts";

const date = "2026-03-04";
const status = (text: string) =>
  statusNote({
    title: text,
    status: "blocked",
    date,
    members: [{ name: "ada", model: "opus" }],
    summary: text,
    openItems: [text],
    artifacts: [{ label: "Spec", value: text }],
    checklist: { membersStopped: true, checksPassed: false },
  });
const decision = (text: string, choice?: string) =>
  decisionRecord({
    topic: text,
    date,
    participants: ["ada", "bob"],
    outcome: choice ? "majority" : "split",
    choice,
    rationale: [{ member: "ada", choice: text, argument: text }],
    dissent: [{ member: "bob", choice: null, argument: text }],
    confidence: "Low",
    wouldChange: [text],
  });
const lesson = (text: string): Learning => ({
  kind: "LRN",
  title: `On ${text}`,
  severity: "Major",
  domain: "db",
  pattern: text,
  fix: text,
  source: "review",
});
const fact: Learning = {
  kind: "KNW",
  title: "Ports",
  domain: "net",
  fact: "Tests use 0",
  why: "No clashes",
  source: "qa",
};
const docs = (text: string) => ({
  team: "debug-x",
  type: "debug",
  topic: text,
  date,
  status: "completed",
  teammates: [],
  summary: text,
  deliverable: "cause.md",
  artifacts: [],
});

test("a status note ticks only what was established", () => {
  const note = status("Export");
  expect(note).toMatch(/^# Team: Export\nStatus: blocked\nDate: 2026-03-04\n\n## Team\n- ada \(opus\)\n/);
  expect(note.match(/\[x\].*/g)).toEqual(["[x] Every member has stopped"]);
  expect(note).toContain("- [ ] The checks pass\n");
  expect(note).toContain("up to date (not checked)");
});

test("a split has no decision", () => {
  expect(decision("Store")).toContain("### Decision\nEscalated to user — no consensus\n");
  expect(decision("Store", "sqlite")).toContain("### Decision\nsqlite\n");
});

test("learnings count by kind and day, keep the file, and never repeat", () => {
  const old = "\uFEFF## [LRN-20260303-009] Old\r\n\r\n## [LRN-20260304-002] Newer\r\n**Pattern:** Locks leak.";
  const entries = [lesson("locks leak"), lesson("slow joins"), fact, fact];
  const text = appendLearnings(old, entries, date);
  expect(text.startsWith(old)).toBe(true);
  expect(text.slice(old.length).match(/## .*/g)).toEqual([
    "## [LRN-20260304-003] On slow joins",
    "## [KNW-20260304-001] Ports",
  ]);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(appendLearnings(text, entries, "2026-03-05")).toBe(text);
});

test("a team's row joins the table, not the text under it, and only once", () => {
  const first = `${appendTeamIndex(undefined, { ...docs("One"), team: "first" })}\nA footer.\n`;
  const text = appendTeamIndex(appendTeamIndex(first, docs("Draft")), docs("Two"));
  expect(text.split("\n").slice(5)).toEqual([
    "| [debug-x](debug-x/) | debug | — | Two | 2026-03-04 | completed | [cause.md](debug-x/cause.md) |",
    "",
    "A footer.",
    "",
  ]);
});

type Tree = { type: string; depth?: number; children?: Tree[] };
const structure = (node: Tree): string[] => [
  ...(["heading", "html", "code", "thematicBreak", "definition"].includes(node.type)
    ? [`${node.type}${node.depth}`]
    : []),
  ...(node.children ?? []).flatMap(structure),
];

test("no text changes a note's structure", () => {
  const pieces = [
    "\n",
    "\r",
    "\n\n",
    "# ",
    "## ",
    "---",
    "===",
    "```",
    "~~~",
    "`",
    "<!--",
    "<h1>",
    "|",
    "\\",
    "- ",
    "> ",
    "1. ",
    "    ",
    "[a]: b",
    ": ",
    "***",
    "a",
  ];
  const hostile = fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((all) => `${all.join("")}z`);
  const writers = [
    status,
    (text: string) => decision(text, text),
    (text: string) => appendLearnings(undefined, [lesson(text)], date),
    (text: string) => teamReadme(docs(text)).split("\n---\n")[1] ?? "",
  ];
  fc.assert(
    fc.property(hostile, (text) => {
      for (const write of writers)
        expect(structure(fromMarkdown(write(text)))).toEqual(structure(fromMarkdown(write("z"))));
      const row = appendTeamIndex(undefined, docs(text)).split("\n").slice(4);
      expect(row.map((line) => line.replace(/\\./g, "").split("|").length)).toEqual([9, 1]);
      const artifact = taskArtifact({ number: 3, title: text, owner: "ada", team: "t", date, text });
      expect(artifact.path).toMatch(/^tasks\/03-[\w-]+\.md$/);
      const head = parse(artifact.text.split(/^---$/m)[1] ?? "");
      expect(head).toEqual({ task: 3, title: text.replace(/\s+/g, " ").trim(), owner: "ada", team: "t", date });
    }),
    { seed: 11, numRuns: 200 },
  );
});
