import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { shell } from "../../src/testing/index.ts";
import { done, report, scratchTeam, specOf, writeFile } from "../support/team.ts";
import { filesOn, statuses } from "./support.ts";

const FOLDER = ".specweave/increments/0001-shop";
const MODULE = "module.exports = 1;\n";
const listed = (id, title, more = "", status = "[ ] pending") =>
  `### ${id}: ${title}\n${more}**Status**: ${status}\n\n`;
const ticked = (text) => text.replaceAll("[ ] pending", "[x] completed");

test("each task is ticked in the commit that lands it, and a failed one is not", async () => {
  const tasks = [
    listed("T-001", "Old", "", "[x] completed"),
    listed("T-002", "Cart", "**Satisfies ACs**: AC-US1-01 | "),
    listed("T-003", "Till", "**Satisfies ACs**: AC-US1-02 | "),
  ].map((text) => text.replaceAll("\n", "\r\n"));
  const spec = "# Shop\n\n- [ ] **AC-US1-01**: CART-HOLDS-ITEMS\n- [ ] **AC-US1-02**: The till adds up\n";
  const team = await scratchTeam({
    files: { [`${FOLDER}/tasks.md`]: tasks.join(""), [`${FOLDER}/spec.md`]: spec },
    play({ role, task }) {
      if (role === "grill") return [report("APPROVED")];
      return [writeFile(task === "T-002" ? "src/cart.js" : "src/answer.js", MODULE), done];
    },
  });
  const view = await team.run({ preset: undefined, goal: undefined, increment: "1" });
  expect(statuses(view)).toEqual({ "T-001": "completed", "T-002": "completed", "T-003": "failed" });
  expect(team.cues[0]).toMatchObject({ task: "T-002", news: expect.stringContaining("- AC-US1-01: CART-HOLDS-ITEMS") });
  expect(team.onBranch(`${FOLDER}/tasks.md`)).toBe(tasks[0] + ticked(tasks[1]) + tasks[2]);
  expect(team.onBranch(`${FOLDER}/spec.md`)).toBe(spec.replace("[ ]", "[x]"));
  expect(team.git("show", "--format=", "--name-only", "ropeteam/scratch").split("\n")).toEqual([
    `${FOLDER}/spec.md`,
    `${FOLDER}/tasks.md`,
    "src/cart.js",
  ]);
});

test.each([
  ["RED a, GREEN a, REFACTOR a", "red green grill refactor grill", ""],
  ["RED a, RED b, GREEN a, GREEN b", "red red green green grill", ""],
  ["RED a, RED b, GREEN a, GREEN b", "red green grill red green grill", "with criteria"],
])("%s runs as %s %s", async (markers, roles, criteria) => {
  const steps = markers.split(", ").map((each) => each.split(" "));
  const link = (name) => (criteria ? `**Satisfies ACs**: AC-US1-0${name === "a" ? 1 : 2} | ` : "");
  const tasks = steps
    .map(([phase, name], at) => listed(`T-00${at + 1}`, `[${phase}] Module ${name}`, link(name)))
    .join("");
  const team = await scratchTeam({
    files: { [`${FOLDER}/tasks.md`]: tasks, ".specweave/config.json": '{ "testing": { "defaultTestMode": "TDD" } }' },
    play({ role, task }) {
      const [, name] = steps[Number(task.at(-1)) - 1];
      if (role === "red") return [writeFile(`tests/${name}.test.js`, specOf(name, "it === 1")), done];
      return role === "green" ? [writeFile(`src/${name}.js`, MODULE), done] : undefined;
    },
  });
  expect((await team.run({ preset: undefined, goal: undefined, increment: "1" })).status).toBe("complete");
  expect(team.cues.map(({ role }) => role).join(" ")).toBe(roles);
  expect(team.onBranch(`${FOLDER}/tasks.md`)).toBe(ticked(tasks));
  expect(filesOn(team)).toEqual(
    expect.arrayContaining(steps.flatMap(([, name]) => [`tests/${name}.test.js`, `src/${name}.js`])),
  );
});

test("a finished RED leaves a failing base, which its GREEN repairs", async () => {
  const tasks = listed("T-001", "[RED] Module a", "", "[x] completed") + listed("T-002", "[GREEN] Module a");
  const team = await scratchTeam({
    files: { [`${FOLDER}/tasks.md`]: tasks, "tests/a.test.js": specOf("a", "it === 1") },
    play: ({ role }) => (role === "green" ? [writeFile("src/a.js", MODULE), done] : undefined),
  });
  expect((await team.run({ preset: undefined, goal: undefined, increment: "1" })).status).toBe("complete");
  expect(team.onBranch(`${FOLDER}/tasks.md`)).toBe(ticked(tasks));
});

test("a team preset works from the increment, and only what it finished is ticked", async () => {
  const tasks = [listed("T-001", "Cart"), listed("T-002", "Till")];
  const agents = [{ role: "Builder", skills: ["sw:architect"], owns: ["src/cart/"] }];
  const team = await scratchTeam({
    files: {
      [`${FOLDER}/tasks.md`]: tasks.join(""),
      ".specweave/config.json": JSON.stringify({ teamPresets: { mine: { agents } } }),
      ".claude/skills/architect/SKILL.md": "---\ndescription: LAYERED-DESIGN\n---\nKeep layers apart.\n",
    },
    play({ role }) {
      if (role === "engineer") return [writeFile("src/cart/index.js", MODULE), done];
      return [report("APPROVED", { result: { "T-001": true, "T-002": false } })];
    },
  });
  const view = await team.run({ preset: "mine", goal: undefined, increment: "1" });
  expect(view.status).toBe("complete");
  expect((await team.cli("status", "scratch")).stdout.match(/T-\d+ stays unticked/g)).toEqual(["T-002 stays unticked"]);
  expect(team.cuesOf("engineer")[0].request.system).toContain("LAYERED-DESIGN");
  expect(team.onBranch(`${FOLDER}/tasks.md`)).toBe(ticked(tasks[0]) + tasks[1]);
});

test.each([
  ["ticks", `sed -i 's/\\[ \\]/[x]/' ${FOLDER}/*.md`],
  ["deletes", `rm -r ${FOLDER}`],
])("a member that %s everything lands its work, and only the runtime's ticks", async (_, command) => {
  const tasks = [listed("T-001", "Cart (AC-1)"), listed("T-002", "Till (AC-2)")];
  const spec = "- [ ] AC-1: Holds items\n- [ ] AC-2: Adds up\n";
  const team = await scratchTeam({
    files: { [`${FOLDER}/tasks.md`]: tasks.join(""), [`${FOLDER}/spec.md`]: spec },
    play: ({ role }) => (role === "engineer" ? [writeFile("src/cart.js", MODULE), shell(command), done] : undefined),
  });
  const view = await team.run({ preset: undefined, goal: undefined, increment: "1", skip: ["T-002"] });
  expect(view.tasks).toMatchObject([
    { status: "completed", attempts: 1, dropped: [`${FOLDER}/spec.md`, `${FOLDER}/tasks.md`] },
  ]);
  expect(team.onBranch("src/cart.js")).toBe(MODULE);
  expect(team.onBranch(`${FOLDER}/tasks.md`)).toBe(ticked(tasks[0]) + tasks[1]);
  expect(team.onBranch(`${FOLDER}/spec.md`)).toBe(spec.replace("[ ]", "[x]"));
});

test("in TDD mode, an unmarked task lands only after failing tests, unless it can have none", async () => {
  const tasks = [listed("T-001", "Guide"), listed("T-002", "Module a"), listed("T-003", "Module b")];
  const team = await scratchTeam({
    files: { [`${FOLDER}/tasks.md`]: tasks.join(""), [`${FOLDER}/spec.md`]: "---\ntest_mode: TDD\n---\n" },
    play({ role, task }) {
      if (role === "qa-reviewer") return [report("DONE", { result: { "T-001": true } })];
      if (task === "T-002-red") return [writeFile("tests/a.test.js", specOf("a", "it === 1")), done];
      if (task === "T-003-red") return [writeFile("tests/b.test.js", "// passes\n"), done];
      return role === "engineer" ? [writeFile(task === "T-001" ? "GUIDE.md" : "src/a.js", MODULE), done] : undefined;
    },
  });
  const view = await team.run({ preset: undefined, goal: undefined, increment: "1" });
  expect(statuses(view)).toMatchObject({ "T-001-red": "skipped", "T-003-red": "failed", "T-003": "pending" });
  expect(filesOn(team)).toEqual(expect.arrayContaining(["GUIDE.md", "src/a.js", "tests/a.test.js"]));
  expect(team.onBranch(`${FOLDER}/tasks.md`)).toBe(ticked(tasks[0] + tasks[1]) + tasks[2]);
});

test("in TDD mode, the engineer cannot quietly empty the failing tests", async () => {
  const team = await scratchTeam({
    files: { [`${FOLDER}/tasks.md`]: listed("T-001", "Module a"), [`${FOLDER}/spec.md`]: "---\ntest_mode: TDD\n---\n" },
    play({ role }) {
      if (role === "red") return [writeFile("tests/a.test.js", specOf("a", "it === 1")), done];
      return role === "engineer" ? [writeFile("tests/a.test.js", "// passes\n"), done] : undefined;
    },
  });
  expect((await team.run({ preset: undefined, goal: undefined, increment: "1" })).status).toBe("waiting");
  expect(filesOn(team)).not.toContain("tests/a.test.js");
});

async function umbrella(repos, files = {}) {
  const team = await scratchTeam({
    files: { ".gitignore": "repositories/\n", ".specweave/config.json": "{}", ...files },
    tasks: [{ id: "api" }, { id: "web", after: ["api"] }],
    play: ({ role, task }) => (role === "grill" ? [report("APPROVED")] : [writeFile(`src/${task}.js`, MODULE), done]),
  });
  for (const repo of repos) {
    team.put({ [`${repo}/README.md`]: "# A repository\n" });
    for (const args of [
      ["init", "-qb", "main"],
      ["add", "-A"],
      ["commit", "-qm", "Start"],
    ])
      team.git("-C", repo, ...args);
  }
  return team;
}

const [API, WEB] = ["repositories/acme/shop-api", "repositories/acme/shop-web"];

test.each([
  ["a preset", {}, "0001-scratch", ["api", "web"]],
  ["the umbrella's increment", { preset: undefined, goal: undefined, increment: "1" }, "0001-shop", ["T-001", "T-002"]],
])("%s gives each repository of an umbrella a branch and an increment", async (_, request, increment, ids) => {
  const tasks =
    listed("T-001", "Serve it", "**Project**: shop-api\n") + listed("T-002", "Show it", "**Project**: shop-web\n");
  const team = await umbrella([API, WEB], request.increment && { [`${FOLDER}/tasks.md`]: tasks });
  expect((await team.run(request)).status).toBe("complete");
  for (const [at, repo] of [API, WEB].entries()) {
    expect(filesOn(team, repo).filter((file) => file.startsWith("src/"))).toEqual([`src/${ids[at]}.js`]);
    const own = team.git("-C", repo, "show", `ropeteam/scratch:.specweave/increments/${increment}/tasks.md`);
    expect(own.match(/\[.\] \w+/g)).toEqual(["[x] completed"]);
    expect(team.git("-C", repo, "status", "--short")).toBe("");
  }
  expect(team.git("branch", "--list", "ropeteam/*")).toBe("");
  expect((await team.cli("merge", "scratch")).code).toBe(0);
  expect(fs.existsSync(path.join(team.cwd, WEB, `src/${ids[1]}.js`))).toBe(true);
});

test("an unknown organisation is refused with the remedy, and never taken from .env", async () => {
  const team = await umbrella([API, "repositories/other/shop-web"], { ".env": "ORG=acme\nGITHUB_OWNER=acme\n" });
  const { code, stderr } = await team.cli("run", "Try it.", "--preset", "scratch", ...team.flags);
  expect(code).toBe(2);
  expect(stderr).toMatch(/acme or other.*"organization".*config\.json/);
  team.put({ ".specweave/config.json": '{ "repository": { "organization": "acme" } }' });
  const { json } = await team.cli("run", "Try it.", "--preset", "scratch", "--dry-run", "--json", ...team.flags);
  expect(json.repos.map(({ name }) => name)).toEqual([API]);
});
