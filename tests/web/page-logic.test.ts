import { expect, test } from "vitest";
import { meansYes } from "../../src/core/questions.ts";
import { formOf } from "../../web/lib/choices.ts";
import { criticalPath } from "../../web/lib/critical-path.ts";
import { draw } from "../../web/lib/layout.ts";
import { parsePatch } from "../../web/lib/patch.ts";
import { updated } from "../../web/lib/team.ts";

const task = (id, blockedBy, startedAt, finishedAt, parent) => ({ id, blockedBy, startedAt, finishedAt, parent });

test("the critical path follows what finished last, through groups and their rounds", () => {
  const tasks = [
    task("quick", [], 1, 2),
    task("slow", [], 1, 5),
    task("group", ["quick", "slow"], 5, 9),
    task("round-1", [], 5, 7, "group"),
    task("aside", [], 5, 6, "group"),
    task("round-2", [], 7, 9, "group"),
    task("running", ["group"], 9),
    task("unstarted", ["running"]),
  ];
  expect([...criticalPath(tasks)]).toEqual(["running", "group", "round-2", "round-1", "slow"]);
});

test("a large graph is drawn around the chosen task", () => {
  const chain = Array.from({ length: 2000 }, (_, n) => task(`t${n}`, n > 0 ? [`t${n - 1}`] : []));
  const xs = new Map(draw(chain, "t1500").nodes.map(({ id, x }) => [id, x]));
  expect(xs.size).toBe(80);
  expect(xs.get("t1499")).toBeLessThan(xs.get("t1501"));
});

test("a group is drawn after its tasks, and implied edges are left out", () => {
  const tasks = [
    task("a", []),
    task("group", ["a"]),
    { ...task("in", []), parent: "group" },
    task("z", ["a", "group"]),
  ];
  const edges = draw(tasks).edges.map(({ from, to }) => `${from} ${to}`);
  expect(edges.sort()).toEqual(["a in", "group z", "in group"]);
});

test("a patch keeps its line numbers, and a comment's colour across lines", () => {
  const patch = "--- a/a.js\n+++ b/a.js\n@@ -7,3 +9,3 @@\n /*\n--- old\n+++ new\n */\n\\ No newline at end of file";
  expect(parsePatch(patch, "src/a.js").slice(1)).toMatchObject([
    { kind: "same", before: 7, after: 9 },
    { kind: "removed", before: 8, tokens: [{ text: "-- old", style: "hljs-comment" }] },
    { kind: "added", after: 10, tokens: [{ text: "++ new", style: "hljs-comment" }] },
    { kind: "same", before: 9, after: 11 },
  ]);
});

test.for(["plan", "spawn", "scope", "permission", "waiver", "gate"])(
  "the buttons of a %s question mean what they say, whatever is typed",
  (kind) => {
    const [yes, no] = formOf({ tasks: [] }, { kind, text: "" }).choices;
    expect(meansYes(`${yes.answer}. no hurry`)).toBe(true);
    expect(meansYes(`${no.answer}. ok, but later`)).toBe(false);
  },
);

test("a fact that has lost its value is cleared", () => {
  const nothing = { facts: {}, absent: [], tasks: [], members: [], roster: [], happenings: [] };
  const hindered = updated(undefined, { ...nothing, facts: { hindrance: "No worker is up." } });
  expect(updated(hindered, nothing).hindrance).toBe("No worker is up.");
  expect(updated(hindered, { ...nothing, absent: ["hindrance"] }).hindrance).toBeUndefined();
});
