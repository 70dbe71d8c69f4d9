import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import type { Plan, TaskSpec } from "../../src/core/plan.ts";
import { tickIncrement } from "../../src/formats/specweave/tick.ts";
import { CONFIG, tasks as preset, project, work } from "./project.ts";

const FOLDER = ".specweave/increments/0007-search";
const SETTINGS = ".specweave/config.json";
const BARE = { goal: undefined, preset: undefined, increment: "7" };

/** Each entry is a title, with `;` for line breaks and a leading `x ` for a finished task. */
const list = (...entries: string[]) =>
  entries
    .map(
      (entry, at) =>
        `### T-${at + 1}: ${entry.replace(/^x /, "").replaceAll("; ", "\n")}\n**Status**: ${entry.startsWith("x ") ? "[x] completed" : "[ ] pending"}\n`,
    )
    .join("\n");
const increment = (...entries: string[]) => ({
  [CONFIG]: { checks: { test: "true" } },
  [`${FOLDER}/spec.md`]: "# Search pages\n\n- [ ] **AC-1**: Finds a word\n",
  [`${FOLDER}/tasks.md`]: list(...entries),
});
const graph = ({ tasks }: Plan) =>
  tasks
    .map(({ id, after }) => `${id}<${after.join()}`)
    .join(" ")
    .replaceAll("T-", "");
const ticks = (task?: TaskSpec) => task?.records?.flatMap((entry) => (entry.kind === "tick" ? entry.task : []));

test("an increment's open tasks go to an engineer, then to grill, and are ticked", async () => {
  const plan = await project(increment("x Index", "Query; **AC**: AC-1")).plan(BARE);
  expect(plan).toMatchObject({ team: "0007-search", goal: "Search pages", repair: false });
  expect(plan.tasks).toMatchObject([
    { id: "T-1", done: true },
    {
      id: "T-2",
      role: "engineer",
      criteria: ["AC-1: Finds a word"],
      review: [{ role: "grill" }],
      records: [{ kind: "tick", increment: FOLDER, task: "T-2" }],
    },
  ]);
  expect(plan.context[0]?.text).toContain("Finds a word");
});

test.each([
  [["A", "[P] B", "[P] C", "D", "[P] E"], "1< 2<1 3<1 4<2,3 5<4"],
  [["A", "x B", "C"], "1< 2<1 3<1,2"],
  [["A", "B; **Depends on**: None (beside T-1)", "C"], "1< 2< 3<1,2"],
  [["A", "B", "C", "D; **Dependencies**: T001 through T-2 (not T-3)"], "1< 2<1 3<2 4<1,2"],
  [["A; **Depends on**: T-3", "B", "C"], "2< 3<2 1<3"],
  [["A; **Dependencies**: (T-3)", "B", "C"], "2< 3<2 1<3"],
  [["A", "B; **Depends on**: none", "C; **Depends on**: All previous tasks"], "1< 2< 3<1,2"],
])("%j is ordered", async (entries, expected) =>
  expect(graph(await project(increment(...entries)).plan(BARE))).toBe(expected),
);

test.each([
  [["[RED] a", "[GREEN] a", "[REFACTOR] a"], "1:red! 2:green>1,2 3:refactor>3"],
  [
    ["[RED] a; **AC**: AC-1", "[RED] b; **AC**: AC-2", "[GREEN] b; **AC**: AC-2", "[GREEN] a; **AC**: AC-1"],
    "2:red! 3:green>2,3 1:red! 4:green>1,4",
  ],
  [["[RED] a", "[RED] b", "[GREEN] a", "[GREEN] b"], "1:red! 2:red! 3:green~ 4:green>1,2,3,4"],
  [["[RED] a", "Docs", "[GREEN] a"], "2:engineer>2 1:red! 3:green>1,3"],
  [["[RED] a", "Stub; **Depends on**: T-1", "[GREEN] a"], "1:red! 2:engineer~ 3:green>1,2,3"],
  [["[RED] a", "Build; **Depends on**: T-1"], "1:red! 2:engineer>1,2"],
  [["[RED] a", "Docs"], "1:red! 1-green:green>1 2:engineer>2"],
  [["x [RED] a", "[GREEN] a"], "repair 2:green>2"],
  [["[RED] a", "x [GREEN] a", "[GREEN] b"], "1:engineer>1 3:engineer>3"],
])("the cycles of %j can run", async (entries, expected) => {
  const plan = await project(increment(...entries)).plan(BARE);
  const open = plan.tasks.filter(({ done }) => !done);
  const shown = open.map((task) => `${task.id}:${task.role}${task.red ? "!" : task.hold ? "~" : `>${ticks(task)}`}`);
  expect([...(plan.repair ? ["repair"] : []), ...shown].join(" ").replaceAll("T-", "")).toBe(expected);
  for (const [at, task] of open.slice(1).entries()) expect(task.after).toContain(open[at]?.id);
  for (const { owns } of open.filter(({ role }) => role === "green")) expect(owns?.[1]).toMatch(/^!.*tests/);
});

test("the testing settings apply", async () => {
  const testing = { defaultTestMode: "tdd", tddEnforcement: "off", defaultCoverageTarget: 93 };
  const repo = project({
    ...increment("[RED] a", "[GREEN] a", "B"),
    [SETTINGS]: { testing },
    ...preset(work("a", { checks: [{ name: "test", coverage: true }] })),
  });
  const { tasks } = await repo.plan(BARE);
  expect(tasks).toMatchObject([
    { hold: true, checks: [] },
    { role: "green" },
    { criteria: [expect.stringContaining("written first")] },
  ]);
  expect((await repo.plan()).tasks[0]?.checks?.[0]?.coverage).toBe(93);
});

test("an increment is found by name, number, slug or path, or as the active one", async () => {
  const repo = project({
    ...increment("A"),
    ".specweave/increments/0008-a/tasks.md": list("A"),
    ".specweave/increments/0008-b/tasks.md": list("A"),
  });
  for (const name of ["0007-search", "0007", "Search", `./${FOLDER}/tasks.md`]) {
    expect((await repo.plan({ ...BARE, increment: name })).source).toBe("increment 0007-search");
  }
  expect(await repo.refusal({ ...BARE, increment: "8" })).toMatch(/Several.*0008-a, 0008-b/);
  expect(await repo.refusal({ ...BARE, increment: true })).toMatch(/No increment is active.*0007-search/);
  repo.put({ ".specweave/state/active-increment.json": { ids: ["0007-search"] } });
  expect((await repo.plan({ ...BARE, increment: undefined })).source).toBe("increment 0007-search");
  const own = await repo.plan();
  expect([graph(own), own.context[0]?.text]).toEqual(["a<", expect.stringContaining("Finds a word")]);
});

test("an uncommitted increment lands first, and an ignored one is not ticked", async () => {
  const repo = project({ [CONFIG]: { checks: { test: "true" } } });
  const text = `\uFEFF${list("A", "B").replaceAll("\n", "\r\n")}`;
  repo.put({ [`${FOLDER}/tasks.md`]: text });
  const plan = await repo.plan(BARE);
  expect(graph(plan)).toBe("increment< 1<increment 2<1");
  expect(plan.tasks[0]?.records).toEqual([{ kind: "file", path: `${FOLDER}/tasks.md`, text }]);
  expect(graph(await repo.plan({ ...BARE, includeUncommitted: true }))).toBe("1< 2<1");
  repo.put({ ".gitignore": ".specweave/\n" });
  const ignored = await repo.plan(BARE);
  expect(ignored.tasks.map(ticks)).toEqual([[], []]);
  expect(ignored.warnings.join()).toContain("will not be ticked");
});

test("with a preset, only what a reviewer finds covered is ticked", async () => {
  const plan = await project(increment("x A", "B", "C")).plan({ increment: "7" });
  expect(graph(plan)).toBe("a< covered<a tick-2<covered tick-3<covered");
  expect(plan.tasks.at(-1)).toMatchObject({ when: { "covered.T-3": [true] }, records: [{ task: "T-3" }] });
  expect(plan.context.map(({ title }) => title)).toContain("tasks.md of the increment 0007-search");
});

test("teamPresets are presets", async () => {
  const agents = [
    { role: "Shared/Types", owns: ["src/types/"] },
    { role: "UI", dependsOn: ["shared/types"], owns: [] },
  ];
  const repo = project({
    [SETTINGS]: { teamPresets: { Mine: { agents }, bad: { agents: [{ role: "A", dependsOn: ["B"] }] } } },
  });
  expect((await repo.plan({ preset: "mine" })).tasks).toMatchObject([
    { id: "shared-types", member: "shared-types", owns: ["src/types/"], review: [{ role: "grill" }] },
    { id: "ui", after: ["shared-types"], writes: "nothing" },
  ]);
  expect(await repo.refusal({ preset: "bad" })).toMatch(/teamPresets.bad, agent 1: .*unknown role "B"/);
});

function umbrella(files: Parameters<typeof project>[0], ...children: string[]) {
  const repo = project({ [SETTINGS]: {}, ...files });
  fs.rmSync(path.join(repo.cwd, ".git"), { recursive: true });
  const commit = (child: string) => {
    for (const args of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", "Change"],
    ])
      repo.git("-C", `repositories/${child}`, ...args);
  };
  for (const child of children) {
    repo.put({ [`repositories/${child}/${CONFIG}`]: { checks: { test: `test-${child}` } } });
    commit(child);
  }
  return { ...repo, commit };
}
const filesOf = (task?: TaskSpec) =>
  Object.fromEntries(
    task?.records?.flatMap((entry) => (entry.kind === "file" ? [[entry.path, entry.text]] : [])) ?? [],
  );

test("each repository of an umbrella gets its share of the increment", async () => {
  const repo = umbrella(
    increment("Route; **Project**: api", "Page in `repositories/acme/web/src`"),
    "acme/api",
    "acme/idle",
    "acme/web",
  );
  const plan = await repo.plan(BARE);
  expect(plan.root).toBe(repo.cwd);
  expect(plan.repos.map(({ name, checks }) => [name, checks[0]?.command])).toEqual([
    ["repositories/acme/api", "test-acme/api"],
    ["repositories/acme/web", "test-acme/web"],
  ]);
  expect(graph(plan)).toBe("increment-acme-web< increment-acme-api< 1<increment-acme-api 2<1,increment-acme-web");
  const files = filesOf(plan.tasks[1]);
  expect(files[`${FOLDER}/tasks.md`]).not.toContain("T-2");
  expect(Object.keys(files)).toContain(SETTINGS);

  const landed = { ...files, ...(await tickIncrement(async (file) => files[file], FOLDER, "T-1")) };
  repo.put(
    Object.fromEntries(Object.entries(landed).map(([file, text]) => [`repositories/acme/api/${file}`, String(text)])),
  );
  repo.commit("acme/api");
  expect((await repo.plan(BARE)).tasks.filter(({ done }) => done).map(({ id }) => id)).toEqual(["T-1"]);
  repo.put(increment("Route; **Project**: api", "Page"));
  expect(await repo.refusal(BARE)).toMatch(/T-2 does not say which repository.*api, idle, web/);
});

test("a preset's tasks are placed in an umbrella, with a new increment in each repository", async () => {
  const tasks = preset(work("a", { owns: ["repositories/acme/api/src/"] }), work("web", { checks: ["test"] }));
  const plan = await umbrella(tasks, "acme/api", "acme/shop-web").plan({ name: "limits" });
  const folder = ".specweave/increments/0001-limits";
  expect(plan.tasks.slice(2)).toMatchObject([
    { repo: "repositories/acme/api", owns: ["src/"], records: [{ increment: folder, task: "T-001" }] },
    {
      repo: "repositories/acme/shop-web",
      checks: [{ command: "test-acme/shop-web" }],
      after: ["increment-acme-shop-web"],
    },
  ]);
  const files = filesOf(plan.tasks[0]);
  expect(await tickIncrement(async (file) => files[file], folder, "T-001")).toEqual({
    [`${folder}/tasks.md`]: expect.stringContaining("[x]"),
  });
});

test("the organisation comes from the config in order, then the folders, and never from .env", async () => {
  const repo = umbrella({ ".env": "GITHUB_OWNER=one\n" }, "one/app", "two/app", "three/app");
  const chosen = async (settings: object) => {
    repo.put({ [SETTINGS]: settings });
    return (await repo.plan()).repos[0]?.name.split("/")[1];
  };
  const sync = { profiles: { jira: { config: {} }, ado: { config: { organization: "two" } } } };
  expect(await repo.refusal()).toMatch(/organisation \(one or three or two\) is not known/);
  expect(await chosen({ repository: { organization: "One" }, sync })).toBe("one");
  expect(await chosen({ sync, workspace: { repos: [{ path: "repositories/{ORG}/app" }] } })).toBe("two");
  expect(await chosen({ umbrella: { childRepos: [{ path: "./repositories/three/app/" }] } })).toBe("three");
});

test("a spawn request's file becomes a squad", async () => {
  const request = (type: string) =>
    `SPAWN REQUEST\nTask: Add search\nPattern: Solo\nTopology: mesh\nDesign phase: FULL\nAGENTS REQUESTED:\n1. Name: ada\nType: ${type}\nRole: Builds\nSKILLS NEEDED:\n- Existing: contract-first\nTASK GRAPH:\nTask 1: Build -> Owner: ada\nREADY TO PROCEED: YES`;
  const repo = project({ "good.txt": request("Engineer"), "bad.txt": request("enginer") });
  const flags = { goal: undefined, preset: undefined };
  expect(await repo.plan({ ...flags, spawnRequest: "good.txt" })).toMatchObject({
    goal: "Add search",
    members: [{ name: "ada", role: "engineer", squad: "add-search", skills: [{ name: "contract-first" }] }],
    tasks: [{ id: "1", member: "ada" }],
  });
  expect(await repo.refusal({ ...flags, spawnRequest: "bad.txt" })).toMatch(
    /bad.txt: Unknown role "enginer".*engineer/,
  );
});

test.each([
  ["strict", ["x A", "[P] B", "[P] C"], "untestable< 1< 2-red<1,untestable 2<1,2-red 3-red<2,untestable 3<2,3-red"],
  ["strict", ["[RED] a", "[GREEN] a", "B"], "1< 2<1 3<2"],
  ["warn", ["[P] A", "[P] B"], "1< 2<"],
  ["off", ["A"], "1<"],
])("TDD mode that is %s arranges %j", async (tddEnforcement, entries, expected) => {
  const repo = project({
    ...increment(...entries),
    [SETTINGS]: { testing: { defaultTestMode: "TDD", tddEnforcement } },
  });
  expect(graph(await repo.plan(BARE))).toBe(expected);
});

test("TDD mode adds no failing tests for a skipped task, or where there is no test check", async () => {
  const repo = project({ ...increment("A", "B"), [`${FOLDER}/spec.md`]: "---\ntest_mode: TDD\n---\n" });
  expect((await repo.plan({ ...BARE, skip: ["T-1"] })).tasks.map(({ id }) => id)).toEqual([
    "untestable",
    "T-2-red",
    "T-2",
  ]);
  repo.put({ [CONFIG]: { checks: { lint: "true" } } });
  const plan = await repo.plan(BARE);
  expect(graph(plan)).toBe("1< 2<1");
  expect(plan.warnings.join()).toContain("cannot show that tests fail first");
});

test("a broken config stops only what depends on it", async () => {
  const repo = project({ ...increment("A"), [SETTINGS]: "{ broken" });
  const broken = "config.json is not valid JSON";
  expect((await repo.plan()).warnings.join()).toContain(broken);
  expect(await repo.refusal({ ...BARE, preset: "xyz" })).toMatch(new RegExp(`^Unknown preset "xyz".*${broken}`, "s"));
  expect(await repo.refusal(BARE)).toContain(broken);
  expect(await repo.refusal({ preset: "testing", dryRun: true })).toContain(broken);
  repo.put({ "repositories/acme/api/README.md": "" });
  expect(await repo.refusal()).toContain(broken);
});
