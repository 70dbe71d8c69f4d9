import { expect, test } from "vitest";
import { writeConfig } from "../../src/planning/init.ts";
import { CONFIG, project } from "./project.ts";

const NODE = { "package.json": { scripts: { test: "node --test", lint: "biome check" } }, "package-lock.json": {} };
const names = (plan: { repos: { checks: { name: string }[] }[] }) => plan.repos[0]?.checks.map(({ name }) => name);

test("checks are detected from the files that the team starts with", async () => {
  const repo = project(NODE);
  repo.put({ "package.json": { scripts: { test: "node --test" } } });
  expect(names(await repo.plan())).toEqual(["lint", "test"]);
  expect(names(await repo.plan({ includeUncommitted: true }))).toEqual(["test"]);
  repo.put({ [CONFIG]: { checks: {} } });
  expect(names(await repo.plan())).toEqual([]);
});

test.for([NODE, { "go.mod": "module example.com/x\n" }, {}])(
  "init writes a config that changes no plan: %#",
  async (files) => {
    const repo = project(files);
    const { repos } = await repo.plan();
    const { text } = await writeConfig(`${repo.cwd}/src`);
    for (const { command } of repos[0]?.checks ?? []) expect(text).toContain(command);
    expect(repo.git("status", "--porcelain")).toBe(`?? ${CONFIG}`);
    expect((await repo.plan()).repos).toEqual(repos);
    await expect(writeConfig(repo.cwd)).rejects.toThrow(/already exists/);
  },
);

test("a preset's scopes follow the repository's layout", async () => {
  const { tasks } = await project({ ...NODE, "test/one.test.js": "" }).plan({ preset: "tdd" });
  expect(tasks[0]?.owns).toContain("test/");
});
