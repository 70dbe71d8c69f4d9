import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { nameProblem, teamName } from "../../src/planning/names.ts";
import { CONFIG, project, tasks, work } from "./project.ts";

test("any goal gives a name that is safe as a ref, a path and a shell word", () => {
  expect(teamName(undefined, "Add a rate limiter to the café's API")).toBe("add-rate-limiter-cafes");
  const property = fc.property(fc.string({ unit: "binary" }), fc.string(), (goal, given) => {
    for (const name of [teamName(undefined, goal + given), ...(nameProblem(given) ? [] : [given])]) {
      expect(name).toMatch(/^\w[\w.-]*$/);
      execFileSync("git", ["check-ref-format", `refs/heads/ropeteam/${name}`]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test.for([
  [{ name: "a.lock" }, "--name"],
  [{ maxAgents: Number.NaN }, "--max-agents"],
  [{ budget: -1 }, "--budget"],
  [{ test: " " }, "--test is empty"],
  [{ goal: "" }, "Give a goal"],
  [{ skip: ["b"] }, "no task or review"],
  [{ skip: ["a"] }, "leaves the team no task"],
  [{ spec: "absent.md" }, "--spec: absent.md is missing"],
  [{ base: "main" }, "--base is for review"],
  [{ ask: "skeptic", paths: [".."] }, "outside the project"],
  [{ ask: "skeptic", base: "absent" }, "not a commit"],
  [{ debate: { options: [], debaters: 1e9 } }, "--debaters"],
])("%j is refused", async ([request, cause]) => {
  expect(await project().refusal(request as object)).toContain(cause);
});

test("dependants inherit the dependencies of skipped tasks, whose checks are not needed", async () => {
  const repo = project(
    tasks(
      work("a"),
      work("b", { after: "a", checks: "absent" }),
      work("ifDone", { after: "b", when: { "b.status": "completed" } }),
      work("ifSilent", { after: "ifDone", when: { "b.openItems": "none" }, review: ["grill", "skeptic"] }),
    ),
  );
  expect((await repo.plan({ goal: "Go", skip: ["B", "grill"] })).tasks.slice(1)).toEqual([
    { id: "ifSilent", do: "Go", role: "engineer", after: ["a"], review: [{ role: "skeptic" }] },
  ]);
});

test("failing tests cannot be left without a dependant", async () => {
  const refusal = await project().refusal({ preset: "tdd", test: "true", skip: ["green", "refactor"] });
  expect(refusal).toContain('"red" lands only with a dependant');
});

test("an existing plan replaces the stages that would write it", async () => {
  const plan = await project({ "plan.md": "Do this." }).plan({ preset: "team-up", plan: "plan.md", goal: undefined });
  expect(plan.tasks.map(({ id }) => id)).toEqual(["research", "build", "close"]);
  expect(plan.tasks[1]?.review).toEqual([{ role: "qa-reviewer" }]);
  expect(plan.context.map(({ text }) => text)).toContain("Do this.");
});

test("--until repeats the work, and closes once", async () => {
  const repo = project(tasks(work("a"), work("b"), { id: "close", after: ["a", "b"], records: "status-note" }));
  const plan = await repo.plan({ until: "it is fast" });
  expect(plan.tasks).toMatchObject([
    {
      id: "until",
      until: { "evaluate.met": [true] },
      tasks: [
        { id: "a" },
        { id: "b" },
        { id: "evaluate", after: ["a", "b"], do: expect.stringContaining("it is fast") },
      ],
    },
    { id: "close", after: ["until"] },
  ]);
  expect(plan.roles["goal-condition-evaluator"]?.result).toHaveProperty("properties.met");
});

test("roles are added and removed, and review tools join reviewed code", async () => {
  const repo = project({
    ...tasks(
      work("a", { review: "grill" }),
      { id: "b", role: "architect", member: "ada", after: "a" },
      work("c", { after: "b" }),
    ),
    [CONFIG]: { reviewTools: { scan: "scanner" } },
  });
  const plan = await repo.plan({ addRoles: ["skeptic", "test-writer"], removeRoles: ["architect"] });
  expect(plan.tasks).toMatchObject([
    { review: [{ role: "grill" }, { role: "scan", run: "scanner" }, { role: "skeptic" }] },
    { after: ["a"], review: [{ role: "skeptic" }] },
  ]);
  expect(plan.members).toEqual([{ name: "test-writer", role: "test-writer" }]);
  expect(Object.keys(plan.roles).sort()).toEqual([
    "engineer",
    "grill",
    "qa-engineer",
    "researcher",
    "security-auditor",
    "skeptic",
    "test-writer",
  ]);
});

test("a team that can spawn gets every role", async () => {
  const { roles } = await project({ ".claude/agents/scout.md": "Look." }).plan({ preset: "auto" });
  expect(Object.keys(roles)).toEqual(expect.arrayContaining(["scout", "red", "lead"]));
});

test("a review reads from the merge-base through the working tree", async () => {
  const repo = project();
  repo.put({ "main.txt": "" });
  repo.commit();
  repo.git("switch", "-qc", "topic", repo.head);
  repo.put({ "topic.txt": "" });
  const tip = repo.commit();
  for (const request of [{ preset: "review", goal: undefined }, { ask: "skeptic" }]) {
    expect(await repo.plan(request)).toMatchObject({
      branch: false,
      repos: [{ base: tip, diffFrom: repo.head, uncommitted: true }],
    });
  }
  const narrow = await repo.plan({ ask: "skeptic", base: "HEAD", cwd: `${repo.cwd}/src`, paths: ["one.js"] });
  expect(narrow).toMatchObject({ repos: [{ diffFrom: tip }], context: [{ text: "- src/one.js" }] });
});

test("the proposal names uncommitted files and chains", async () => {
  const repo = project(tasks(work("a"), work("b", { after: "a" })));
  repo.put({ "draft.txt": "" });
  expect((await repo.plan()).warnings).toEqual([
    expect.stringContaining("draft.txt"),
    expect.stringContaining("chain"),
  ]);
  repo.put(tasks(work("a"), work("b")));
  expect(await repo.plan({ includeUncommitted: true })).toMatchObject({ warnings: [], repos: [{ uncommitted: true }] });
});

test("the newest learnings reach the briefs", async () => {
  const learnings = Array.from({ length: 999 }, (_, n) => `## [LRN-${n}] Lesson\nText.\n`).join("\n");
  const { context } = await project({ ".agentic/learnings.md": learnings, [CONFIG]: { moduleManifests: true } }).plan();
  expect(context[0]?.text).toContain("[LRN-998]");
  expect(context[0]?.text).not.toContain("[LRN-1]");
  expect(context[1]?.title).toBe("Module manifests");
});
