import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../src/core/refusal.ts";
import { readCompletionReport, writeCompletionReport } from "../../src/formats/completion-report.ts";
import { compileSpawnRequest, readSpawnRequest, writeSpawnRequest } from "../../src/formats/spawn-request.ts";

const REQUEST = `SPAWN REQUEST
=============
Task: Add search
Pattern: Fan-Out/Fan-In
Topology: hub-and-spoke
Design phase: SHORT-CIRCUITED -- a known shape
Output: docs/search/

AGENTS REQUESTED:
1. Name: indexer
   Type: general-purpose
   Model: sonnet
   Role: Builds the index
   Owns: src/index/**, src/{a,b}.ts
2. Name: prober
   Type: tools:qa-reviewer
   Model: default
   Role: Tries odd queries

SKILLS NEEDED:
- Existing: sql -> assigned to indexer
- Missing: stemming -> rules for English

TASK GRAPH:
Task 1: Index the pages -> Owner: indexer
Task 2: Collect queries -> Owner: prober (parallel with: 1)
Task 3: Run them -> Owner: prober (blocked by: 1, 2)

READY TO PROCEED: YES
`;

const REPORT = `COMPLETION REPORT
=================
Task: Add search
Status: PARTIAL -- no ranking yet

Summary:
Pages are indexed. Queries run.

Artifacts:
- src/index/build.ts

Agents Used:
- indexer: built the index

Issues:
- None

Recommendations:
- Status: rank by recency
`;

const DRESSES: Record<string, (text: string) => string> = {
  "a fence and prose": (text) => `Here it is.\n\n\`\`\`text\n${text}\`\`\`\nTell me what you think.`,
  "prose after it": (text) => `${text}\nThat is all.`,
  "BOM and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "bold labels": (text) =>
    text.replace(/^( *(?:\d\. )?)([A-Z][\w ]+):/gm, "$1**$2:**").replaceAll("Owner:", "**Owner**:"),
  "bold before the colon": (text) => text.replace(/^( *(?:\d\. )?)([A-Z][\w ]+):/gm, "$1**$2**:"),
  "bold lines": (text) => text.replace(/^(\d\. Name.*|READY.*|Status.*|Task \d.*)$/gm, "**$1**"),
  headings: (text) => text.replace(/^([A-Z][\w ]+):?$/gm, "## $1").replace(/=+\n/, ""),
  "other dashes and arrows": (text) => text.replaceAll(" -- ", " — ").replaceAll("->", "→").replace(/^- /gm, "• "),
  "lower-case labels": (text) =>
    text.replace(/^(?!- Status)[^:\n]+(?::|(?=\n=))|PARTIAL|YES|Owner/gm, (s) => s.toLowerCase()),
  "a quote": (text) => text.replace(/^/gm, "> "),
  "an indent": (text) => text.replace(/^/gm, "    "),
  "trailing reasons": (text) =>
    text
      .replace("sonnet", "Sonnet (routine work)")
      .replace("YES", "YES - all set")
      .replace("1, 2)", "Task 1 and #2 -- needs 5 queries)")
      .replace("hub-and-spoke", "Hub & Spoke (one coordinator)"),
  "wrapped lines": (text) =>
    text.replace(" -> Owner: indexer", "\n   -> Owner: indexer").replace("the index\n", "the\n  index\n"),
  "a range": (text) => text.replace("(blocked by: 1, 2)", "[depends on 1-2]"),
};

describe.each(Object.entries(DRESSES))("with %s", (_, dress) => {
  test("a request is read", () => expect(writeSpawnRequest(readSpawnRequest(dress(REQUEST)))).toBe(REQUEST));
  test("a report is read", () => expect(writeCompletionReport(readCompletionReport(dress(REPORT)))).toBe(REPORT));
});

test("a request compiles to members, tasks and a squad", () => {
  const { members, tasks, squad } = compileSpawnRequest(readSpawnRequest(REQUEST), "search");
  expect(members).toMatchObject([
    { name: "indexer", role: "engineer", player: { model: "sonnet" }, purpose: expect.stringContaining("sql") },
    { name: "prober", role: "qa-reviewer", squad: "search" },
  ]);
  expect(tasks.map(({ id, after, owns }) => [id, after, owns])).toEqual([
    ["1", [], ["src/index/**", "src/{a,b}.ts", "docs/search/indexer/"]],
    ["2", [], undefined],
    ["3", ["1", "2"], undefined],
  ]);
  expect(squad).toEqual({ name: "search", topology: "hub-and-spoke", workers: ["indexer", "prober"] });
});

test.each([
  ["YES", "NO — the schema is unknown", /Line 29.*not ready \(the schema is unknown\)/],
  ["YES", "[YES | NO -- reason]", /Line 29.*write/],
  ["READY TO PROCEED: YES", "", /no last line/],
  ["hub-and-spoke", "ring", /Line 5.*pipeline, mesh/],
  ["hub-and-spoke", "pipeline + hub", /Line 5.*one of/],
  ["docs/search/", "/tmp/out", /Line 7.*inside the repository/],
  ["Name: prober", "Name: Indexer", /Line 15.*Rename/],
  ["Name: prober", "Name: the prober", /Line 15.*single word/],
  ["   Model: default", "   Tools: Read", /Line 17.*Put anything else/],
  ["   Type: general-purpose\n", "", /Line 10.*"Type:"/],
  ["to indexer", "to nobody", /Line 21.*indexer, prober/],
  ["Owner: indexer", "Owner: ghost", /Line 25.*indexer, prober/],
  ["Owner: indexer", "Owner: indexer and prober", /Line 25.*one owner/],
  [" -> Owner: indexer", "", /Line 25.*no owner/],
  ["Task 2", "Task 1", /Line 26.*number/],
  ["Task 2", "Tsk 2", /Line 25.*own line/],
  ["1, 2)", "1, 7)", /Line 27.*blocked by 7/],
  ["1, 2)", "the others)", /Line 27.*by number/],
])("a request with %j as %j is refused", (from, to, message) => {
  expect(() => readSpawnRequest(REQUEST.replace(from, to))).toThrow(message);
});

test("a mesh holds seven workers", () => {
  const request = readSpawnRequest(REQUEST);
  const mesh = (count: number) => {
    const more = Array.from({ length: count - 2 }, (_, n) => ({ name: `w${n}`, type: "engineer", role: "Helps" }));
    return readSpawnRequest(writeSpawnRequest({ ...request, topology: "mesh", agents: [...request.agents, ...more] }));
  };
  expect(mesh(7).agents).toHaveLength(7);
  expect(() => mesh(8)).toThrow(/Line 5.*7 workers at most/);
});

test.each([
  ["PARTIAL -- no ranking yet", "PARTIAL", /Line 4.*unfinished/],
  ["PARTIAL -- no ranking yet", "NOT COMPLETE", /Line 4.*write/],
  ["Issues:\n- None\n", "", /no "Issues:" line/],
  ["Issues:", "Summary:", /Line 15.*twice/],
])("a report with %j as %j is refused", (from, to, message) => {
  expect(() => readCompletionReport(REPORT.replace(from, to))).toThrow(message);
});

const SEED = { seed: 7, numRuns: 300 };
const piece = fc.constantFrom(
  ..."Issues: Status: Task 1: ** ` ``` - -- -> # > 2. (a) [x] \\ | === é 語 plain".split(" "),
);
const text = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(" "));
const name = fc.stringMatching(/^[a-z]{1,5}-[a-z0-9]{1,3}$/);
const path = fc.constantFrom("src/", "src/**/*.ts", "!src/gen/", "{a,b}/x.md");

test("a report survives writing and reading", () => {
  const list = fc.array(text, { maxLength: 3 });
  const report = fc.record({
    task: text,
    status: fc.constantFrom("COMPLETE" as const, "PARTIAL" as const),
    explanation: text,
    summary: text,
    artifacts: list,
    agents: fc.array(fc.record({ name, did: text }), { maxLength: 3 }),
    issues: list,
    recommendations: list,
  });
  fc.assert(
    fc.property(report, (each) => void expect(readCompletionReport(writeCompletionReport(each))).toEqual(each)),
    SEED,
  );
});

test("a request survives writing and reading", () => {
  const request = fc.uniqueArray(name, { minLength: 1, maxLength: 7 }).chain((names) =>
    fc.record({
      task: text,
      pattern: text,
      topology: fc.constantFrom("mesh" as const, "hub-and-spoke" as const, "point-to-point" as const, "tree" as const),
      shortCircuit: fc.option(text, { nil: undefined }),
      agents: fc.tuple(
        ...names.map((each) =>
          fc.record({
            name: fc.constant(each),
            type: name,
            model: fc.constantFrom(undefined, "opus", "vendor/model-1.5"),
            role: text,
            owns: fc.option(fc.array(path, { maxLength: 3 }), { nil: undefined }),
          }),
        ),
      ),
      existingSkills: fc.array(fc.record({ name, agents: fc.subarray(names) }), { maxLength: 2 }),
      missingSkills: fc.array(fc.record({ name, spec: text }), { maxLength: 2 }),
      tasks: fc.array(fc.tuple(text, fc.constantFrom(...names), fc.subarray([1, 2, 3])), { minLength: 1 }).map((rows) =>
        rows.map(([description, owner, earlier], index) => ({
          id: String(index + 1),
          description,
          owner,
          blockedBy: earlier.filter((id) => id <= index).map(String),
          parallelWith: [],
        })),
      ),
    }),
  );
  fc.assert(
    fc.property(request, (each) => void expect(readSpawnRequest(writeSpawnRequest(each))).toEqual(each)),
    SEED,
  );
});

test.each([
  [REQUEST, (input: string) => compileSpawnRequest(readSpawnRequest(input), "s")],
  [REPORT, readCompletionReport],
])("damaged text is read or refused, and nothing else (%#)", (sample, read) => {
  const edits = fc.array(fc.tuple(fc.nat(sample.length), fc.nat(30), fc.oneof(piece, fc.constant("\n"), fc.string())));
  const outcome = (input: string) => {
    try {
      return read(input);
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  };
  fc.assert(
    fc.property(edits, (all) => {
      const input = all.reduce((so, [at, cut, put]) => so.slice(0, at) + put + so.slice(at + cut), sample);
      expect(outcome(input)).toBeTruthy();
    }),
    { ...SEED, numRuns: 2000 },
  );
});
