import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/core/refusal.ts";
import { orderTasks } from "../../src/formats/specweave/dependencies.ts";
import { readTaskList } from "../../src/formats/specweave/task-list.ts";
import { tickIncrement } from "../../src/formats/specweave/tick.ts";

const read = (text: string) => readTaskList("tasks.md", text).tasks;
const ids = (text: string) => read(text).map(({ id }) => id);
const tick = (tasks: string, id: string, spec?: string) =>
  tickIncrement(async (path) => (path === "i/tasks.md" ? tasks : spec), "i", id);

test.each([
  ["## T001: Add it", { id: "T001", title: "Add it" }],
  ["#### T-001b [RED]: Add it", { id: "T-001b", phase: "red" }],
  ["### T-001 (GREEN): Add it", { phase: "green" }],
  ["### T-001: RED — Add it", { phase: "red" }],
  ["### T-001: Add it\n**Phase**: refactor", { phase: "refactor" }],
  ["### T-001: RED+GREEN — Add it", { phase: undefined }],
  ["### T-001: Refactor the red button", { phase: undefined }],
  ["### T-001: Add it [P]", { parallelIn: 0 }],
  ["### **T-016A**: Add it", { id: "T-016A", title: "Add it" }],
  ["###T-001 - Add it", { id: "T-001", title: "Add it" }],
  ["## ✅ T-API-01: Add it", { id: "T-API-01", status: "done" }],
  ["- [ ] [T001] [P] Add it", { id: "T001", status: "open", parallelIn: 0 }],
  ["* [X] T-001: Add it", { status: "done" }],
  ["## Task 3: Add it\n- [ ] a step", { id: "T-3", status: "open" }],
  ["# Plan\n- [ ] Add it\n  - [ ] a step", { id: "T-1", title: "Add it" }],
  [
    "### T-1: A\n**Linked ACs**: AC-US1-01..03, ac-us2-01 through AC-US2-02",
    { criteria: ["AC-US1-01", "AC-US1-02", "AC-US1-03", "AC-US2-01", "AC-US2-02"] },
  ],
  ["### T-1: A\n**AC**: None (prepares AC-US1-01)\n**Test**: see AC-US1-02", { criteria: [] }],
  ["### T-1: A\n- table\n  - status: closed | open\n\n**Status**: [ ] pending", { status: "open" }],
  ["### T-1: A\n**Status**: [x] Done", { status: "done" }],
  ["### T-1: A\n**Status**: ✅ Complete", { status: "done" }],
  ["### T-1: A\nstatus: completed", { status: "done" }],
  ["### T-1: A\n**Status**: Not completed", { status: "open" }],
  ["### T-1: A\n**Status**: [ ] completed", { status: "open" }],
  ["### T-1: A\n**Status**: [~] deferred", { status: "shelved" }],
  ["### T-1: A\n\nText\n\n---\n**Status**: Complete", { status: "open" }],
  ["### T-1: Show a ✅ icon", { status: "open" }],
  ["### T-1: Call the (done) callback", { status: "open" }],
  ["### T-1: Replace ~~var~~ with let", { status: "open" }],
  ["### T-1: ~~var~~ becomes let", { status: "open" }],
  ["### T-1: Add it (P1) ✅ COMPLETE (in May)", { status: "done" }],
  ["### T-1: Add it (done)", { status: "done" }],
  ["### T-1: ~~Add it~~ (not wanted)", { status: "shelved" }],
  ["### ~~T-1: Add it~~ moved elsewhere", { status: "shelved" }],
  ["### T-1: A\n**Status**: Implemented partially", { status: "open" }],
  ["### T-1: A\n**Status**: ✅ Mostly done", { status: "open" }],
  ["### T-1: RED metrics dashboard", { phase: undefined }],
  ["### T-1: Paint errors [red]", { phase: undefined }],
  ["### T-1: Read [P] and [RED] tags", { phase: undefined, parallelIn: undefined }],
  ["### T-1: RED unit test for totals", { phase: "red" }],
  ["### T-1: Write tests (TDD RED) for totals", { phase: "red" }],
  ["- [ ] [T001] Add it (AC-US1-01)", { criteria: ["AC-US1-01"] }],
  ["### T-1: Prepare for AC-2\n**AC**: AC-1", { criteria: ["AC-1"] }],
])("%j is read", (text, task) => expect(read(text)).toMatchObject([task]));

test.each([
  ["**Status**: [ ] pending | **Model**: opus", "**Status**: [x] completed | **Model**: opus"],
  ["**AC**: none | **Status:** [ ] Not Started", "**AC**: none | **Status:** [x] completed"],
  ["**Status**: pending (needs a key)", "**Status**: [x] completed (needs a key)"],
  ["**Status**: ⏳ In Progress", "**Status**: [x] completed"],
  ["**Status**: [ ] **pending**", "**Status**: [x] **completed**"],
  ["**Status**: Implemented partially", "**Status**: [x] completed"],
  ["**Status**: [ ]", "**Status**: [x]"],
  ["**Status**:\n- [ ] one\n- [x] two", "**Status**:\n- [x] one\n- [x] two"],
  ["- [ ] Completed\n- [ ] a step", "- [x] Completed\n- [ ] a step"],
  ["No status.", "**Status**: [x] completed\nNo status."],
])("%j is ticked, whatever the line ends", async (before, after) => {
  for (const save of [(text: string) => text, (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
    const file = (status: string) => save(`### T-1: 語 🎉\n${status}\n\n### T-2: B\n${before}`);
    expect(await tick(file(before), "T-1")).toEqual({ "i/tasks.md": file(after) });
    expect(await tick(file(after), "T-1")).toEqual({});
  }
});

test("a criterion is ticked with the last task that links it", async () => {
  const tasks = "- [ ] T-1: A\n  **AC**: AC-1, AC-2\n- [ ] T-2: B\n  **AC**: AC-2\n";
  const spec = "- [ ] **AC-1**: One\n- [ ] AC-2: Two\n- [ ] **AC-10**: Unlike AC-1\n```\n- [ ] AC-1: Example\n```\n";
  const first = await tick(tasks, "T-1", spec);
  expect(first).toEqual({ "i/tasks.md": tasks.replace("[ ]", "[x]"), "i/spec.md": spec.replace("[ ]", "[x]") });
  const second = await tick(first["i/tasks.md"] ?? "", "T-2", first["i/spec.md"]);
  expect(second["i/spec.md"]).toBe(spec.replace("[ ]", "[x]").replace("[ ]", "[x]"));
  await expect(tick(tasks, "T-3")).rejects.toThrow(/no longer in i\/tasks.md/);
});

test("a file that lost bytes in decoding is never rewritten", async () => {
  expect(Object.keys(await tick("- [ ] T-1: A | **AC**: AC-1", "T-1", "- [ ] AC-1: \uFFFD"))).toEqual(["i/tasks.md"]);
  expect(await tick("- [ ] T-1: \uFFFD", "T-1")).toEqual({});
});

test("fences, comments and summaries are no tasks, however long", () => {
  const example = "### T-9: Example\n".repeat(450);
  const text = `- [ ] T-1: A\n\n### T-1: A\n\`\`\`\n${example}\`\`\`\n<!--\n${example}-->\n### T-2: B\n#### TC-1: A test case`;
  expect(ids(text)).toEqual(["T-1", "T-2"]);
  expect(readTaskList("tasks.md", text).warnings).toEqual([expect.stringContaining("T-9 in a code fence")]);
});

test("a fence inside a fence hides no task", () => {
  expect(ids("### T-1: A\n```markdown\n```sh\nls\n```\n```\n### T-2: B\n```js\nx\n```\n### T-3: C")).toEqual([
    "T-1",
    "T-2",
    "T-3",
  ]);
});

test.each([
  ["# Nothing yet", /has no tasks/],
  ["### T-1: A\n### T001: B", /:2: T001 is also on line 1/],
  ["### T-1: A\n```\n### T-2: B\n", /:2: This code fence never closes, and hides T-2/],
  ["### T-1: A\n**Depends on**: T-7", /:1: T-1 depends on T-7/],
  ["### T-1: A\n**Depends on**: T-2\n### T-2: B\n**Depends on**: T-1", /T-1, T-2 wait for each other/],
  ["- ".repeat(5000), /nested too deeply/],
])("a bad list is refused (%#)", (text, message) => expect(() => orderTasks("tasks.md", read(text))).toThrow(message));

test("any list is refused, or has open tasks that a tick closes one at a time", async () => {
  const lines = [
    "### T-#: A",
    "- [ ] T-#: A",
    "## Phase",
    "**Status**: [ ] pending",
    "**Status**:",
    "Status: odd",
    "- [ ] step",
    "- [ ]",
    "  - [x] step",
    "```",
    "---",
    "",
    "<!--",
    "-->",
    "**Depends on**: T-1",
  ];
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...lines), { maxLength: 14 }), async (picked) => {
      const text = picked.map((line, index) => line.replace("-#", `-${index}`)).join("\n");
      const statuses = (of: string) => read(of).map(({ status }) => status);
      try {
        orderTasks("tasks.md", read(text));
      } catch (error) {
        return void expect(error).toBeInstanceOf(Refusal);
      }
      for (const [index, { id }] of read(text).entries()) {
        const ticked = (await tick(text, id))["i/tasks.md"] ?? text;
        expect(statuses(ticked)).toEqual(statuses(text).with(index, "done"));
      }
    }),
    { seed: 3, numRuns: 400 },
  );
});
