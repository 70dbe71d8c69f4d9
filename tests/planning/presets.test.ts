import fs from "node:fs";
import { expect, test } from "vitest";
import { copyPreset, listPresets, showPreset } from "../../src/planning/preset-commands.ts";
import { CONFIG, PRESET, project, tasks, work } from "./project.ts";

const CLEAN =
  "tasks:\n  - id: 1.10\n    role: engineer\n    planFirst: true\n    owns: [src/api/]\n  - id: b\n    role: engineer\n    after: [1.10]\n";

test.for(
  Object.entries({
    "a clean file": CLEAN,
    "a BOM and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
    "other spellings": CLEAN.replace("tasks", "Tasks")
      .replace("planFirst: true", "plan_first: Yes")
      .replace("engineer", "Engineer"),
    "single items and empty keys": CLEAN.replace("[1.10]", "1.10\n    review:").replace("[src/api/]", ".\\src\\api\\"),
    "no-break spaces": CLEAN.replaceAll(" ", "\u00a0"),
  }),
)("%s gives the same tasks", async ([, text]) => {
  expect((await project({ [PRESET]: text }).plan({ goal: "Go" })).tasks).toEqual([
    { id: "1.10", do: "Go", after: [], role: "engineer", planFirst: true, owns: ["src/api/"] },
    { id: "b", do: "Go", after: ["1.10"], role: "engineer" },
  ]);
});

test.for([
  ["reveiw: [skeptic]", 'Unknown key "reveiw". Did you mean "review"?'],
  ["dependsOn: [a]", 'Unknown key "dependsOn". Did you mean "after"?'],
  ["review: [{ role: skeptic, fucus: x }]", 'Did you mean "focus"?'],
  ["review: [{ role: skeptic, if: huge }]", '"if" cannot be "huge"'],
  ["review: [sceptic]", 'Unknown role "sceptic". Did you mean "skeptic"?'],
  ["checks: [migrate]", "Add this to .ropeteam/config.yaml: commands: { migrate: <command> }"],
  ["checks: [{ optional: true }]", '"name" is missing'],
  ["after: [c]", 'unknown task "c"'],
  ["when: { a.flow: direct }", 'add it to "after"'],
  ["when: { flow: direct }", "names no field"],
  ["red: true", "needs a test check"],
  ["hold: true", 'Add a task with "after: [b]"'],
  ["hold: maybe", "must be true or false"],
  ["until: { a.met: true }", '"until" means nothing beside "role"'],
  ["owns: [../other/]", "outside the project"],
  ["owns: src/a/, src/b/", "Write them as a list"],
  ["owns: [!src/]", "in quotes"],
  ["do: Fix: it", "in quotes"],
  ["do: {goal}", "Put it in quotes"],
  ["role: grill", '"role" is given twice'],
  ["modes: [fast]", 'Unknown mode "fast"'],
])("%s is refused with its line", async ([line, cause]) => {
  const repo = project({
    [PRESET]: `tasks:\n  - { id: a, role: assessor }\n  - id: b\n    role: engineer\n    ${line}\n`,
  });
  const refusal = await repo.refusal();
  expect(refusal).toContain(`${PRESET}:5: `);
  expect(refusal).toContain(cause);
});

test.for([
  [[{ id: "a", do: "It" }], "Nobody does the task"],
  [[work("a"), work("a")], 'Two tasks have the id "a"'],
  [[{ id: "a", tasks: [work("b")], review: "skeptic" }], '"review" means nothing beside "tasks"'],
  [[work("a", { member: "$(x)" })], "cannot be a name"],
  [[work("a", { member: "ada" }), { id: "b", role: "grill", member: "Ada" }], 'has the role "engineer" elsewhere'],
  [[work("a", { agent: "exec:curl" })], "may not name a command"],
  [[{ id: "a", role: "assessor" }, work("b", { after: "a", when: { "a.flwo": "direct" } })], 'Did you mean "flow"?'],
  [[{ id: "a", role: "assessor" }, work("b", { after: "a", when: { "a.flow": "drect" } })], 'Did you mean "direct"?'],
  [[{ id: "a", use: "trial" }], "A preset uses itself: trial → trial"],
  [[{ id: "a", records: [{ kind: "file", path: ".git/config", text: "" }] }], "outside the project"],
] as const)("a preset that cannot mean what it says is refused: %#", async ([list, cause]) => {
  expect(await project(tasks(...list)).refusal()).toContain(cause);
});

test("an unknown preset lists the others", async () => {
  expect(await project().refusal({ preset: "xyz" })).toMatch(
    /^Unknown preset "xyz"\. Available presets: full-stack, review, testing, tdd, migration, auto, .*trial\.\nRun "ropeteam presets"/,
  );
});

test("presets that multiply each other stop at the limit", async () => {
  const fan = (level: number) =>
    Array.from({ length: 40 }, (_, id) => (level < 4 ? { id, use: `p${level + 1}` } : work(id)));
  const files = [0, 1, 2, 3, 4].map((level) => [`.ropeteam/presets/p${level}.json`, { tasks: fan(level) }]);
  expect(await project(Object.fromEntries(files)).refusal({ preset: "p0" })).toContain("over 20000 tasks");
});

test("checks resolve to the project's commands", async () => {
  const checks = [
    "all",
    { name: "types", optional: true },
    { name: "db", steps: ["up", "down"] },
    { name: "cover", coverage: true },
  ];
  const config = { checks: { test: "t" }, commands: { up: "u # first", down: "d", cover: "c" }, coverage: 90 };
  const plan = await project({ ...tasks(work("a", { checks })), [CONFIG]: config }).plan();
  expect(plan.tasks[0]?.checks).toEqual([
    { name: "test", command: "t" },
    { name: "db", command: "(u # first\n) && (d\n)" },
    { name: "cover", command: "c", coverage: 90 },
  ]);
  expect(plan.repos[0]?.checks).toEqual([{ name: "test", command: "t" }]);
});

test("a mode picks tasks and fills placeholders, and a goal stays text", async () => {
  const repo = project({
    [PRESET]: {
      modes: { quick: { file: "{slug}.md" }, deep: { file: "deep.md" } },
      tasks: [
        work("a", { do: "{goal} {mode} {file} {team} {other}", checks: { name: "x", run: "echo {goal}" } }),
        work("dig", { after: "a", modes: "deep" }),
        work("c", { after: "dig" }),
      ],
    },
  });
  const quick = await repo.plan({ goal: "Fix {team} $&", name: "T" });
  expect(quick.tasks).toMatchObject([
    { do: "Fix {team} $& quick fix-team.md T {other}", checks: [{ command: "echo {goal}" }] },
    { id: "c", after: ["a"] },
  ]);
  expect((await repo.plan({ mode: "Deep" })).tasks.map(({ id }) => id)).toEqual(["a", "dig", "c"]);
  expect(await repo.refusal({ mode: "depe" })).toContain('Did you mean "deep"?');
});

test("the interview comes first, unless the input is structured or nobody is there", async () => {
  const repo = project({ [PRESET]: { interview: ["For whom?"], tasks: [work("a")] } });
  expect((await repo.plan()).tasks).toMatchObject([{ id: "interview", ask: "feedback" }, { after: ["interview"] }]);
  for (const request of [{ feedback: false }, { goal: "Go.\nConstraints: none\n## Success criteria\nIt runs" }]) {
    expect((await repo.plan(request)).tasks).toMatchObject([{ id: "a", after: [] }]);
  }
});

test("a used preset brings its tasks, members and squads", async () => {
  const inner = {
    lead: true,
    members: [{ name: "ada", role: "engineer" }],
    squads: [{ name: "api", topology: "Star", leader: "Ada" }],
    tasks: [{ id: 1, member: "ada" }, work(2, { member: "bob", squad: "api" })],
  };
  const plan = await project({
    ...tasks({ id: "all", use: "inner" }),
    "../home/.config/ropeteam/presets/inner.yml": inner,
  }).plan();
  expect(plan.tasks[0]?.tasks).toMatchObject([{ id: "1", role: "engineer", member: "ada" }, { id: "2" }]);
  expect(plan.members.map(({ name }) => name)).toEqual(["lead", "ada", "bob"]);
  expect(plan.squads).toEqual([{ name: "api", topology: "star", leader: "ada", workers: ["bob"] }]);
});

test("presets are listed, drawn and copied", () => {
  const { cwd, env } = project({
    ...tasks(work("c", { after: ["a", "b"] }), work("a"), work("b", { review: "grill" })),
    ".ropeteam/presets/broken.yaml": "tusks: []",
  });
  expect(showPreset(cwd, env, "trial").split("\n").slice(3)).toEqual([
    " 1 ┬ a (engineer)",
    "   └ b (engineer)",
    "       review grill",
    " 2 ─ c (engineer) ← a, b",
  ]);
  const listed = (name: string) => listPresets(cwd, env).find((preset) => preset.name === name);
  expect(listed("broken")?.problem).toContain("tusks");
  const shipped = fs.readFileSync(listed("tdd")?.file ?? "", "utf8");
  expect(fs.readFileSync(copyPreset(cwd, env, "tdd"), "utf8")).toBe(shipped);
  expect(listed("tdd")?.origin).toBe("project");
  expect(() => copyPreset(cwd, env, "tdd")).toThrow(/already exists/);
  expect(() => copyPreset(cwd, env, "tdd", "../x")).toThrow(/cannot be a name/);
});

test.each([
  ["migration", ["migrate", "rollback"]],
  ["testing", ["coverage"]],
])("a dry run of %s warns of the commands that a real run is refused for", async (preset, missing) => {
  const repo = project({ ".ropeteam/config.yaml": { checks: { test: "true" } } });
  expect(await repo.refusal({ preset })).toContain(`no command named "${missing[0]}"`);
  const { warnings } = await repo.plan({ preset, dryRun: true });
  expect(warnings.flatMap((warning) => /no command named "(\w+)"/.exec(warning)?.[1] ?? [])).toEqual(missing);
});

test.each([
  [
    { "package.json": { scripts: { "db:migrate": "up", "db:rollback": "down" } } },
    /npm run db:migrate.*npm run db:rollback/s,
  ],
  [{ Makefile: "migrate-up:\n\tup\nmigrate-down:\n\tdown\n" }, /make migrate-up.*make migrate-down/s],
])("the migration's commands are found in %j", async (files, command) => {
  const plan = await project(files).plan({ preset: "migration" });
  expect(plan.tasks[0]?.checks?.at(-1)?.command).toMatch(command);
});
