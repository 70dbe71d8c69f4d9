import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { splitReference } from "../../src/core/conditions.ts";
import { findPresets } from "../../src/formats/presets.ts";
import { openRoles } from "../../src/formats/roles.ts";
import { readSpawnRequest } from "../../src/formats/spawn-request.ts";
import { allTasks } from "../../src/planning/draft.ts";
import { CONFIG, project } from "../planning/project.ts";

const nobody = { HOME: "/nowhere" };
const roles = openRoles("/nowhere", nobody);
const variants = [...findPresets("/nowhere", nobody)].flatMap(([preset, entry]) =>
  Object.keys(entry.read().preset.modes ?? { "": null }).map((mode) => [preset, mode]),
);
const config = { checks: { test: "node --test" }, commands: { migrate: "up", rollback: "down", coverage: "cover" } };

const accepts = (schema, value) => z.fromJSONSchema(schema).safeParse(value).success;
const read = (file) => fs.readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");

/** On a project with a change, so that the review presets have something to read. */
function plan(preset, more = {}) {
  const repo = project({ [CONFIG]: config });
  repo.put({ "src/one.js": "export const one = 1;" });
  return repo.plan({ preset, includeUncommitted: true, ...more });
}

/** Each entry of each condition, with the task that it reads. */
function conditions(tasks, outer = []) {
  const visible = [...tasks, ...outer];
  return tasks.flatMap((task) => [
    ...Object.entries(task.when ?? {}).map(([key, values]) => {
      const [id, field] = splitReference(key);
      return { key, field, values, source: visible.find((each) => each.id === id) };
    }),
    ...conditions(task.tasks ?? [], visible),
  ]);
}

describe("roles", () => {
  test.for(roles.names)("%s loads as written", (name) => {
    const role = roles.find(name);
    // A lenient read would hide broken YAML or a misspelt key.
    const { description, tools, skills = [], ...runtime } = parse(read(`roles/${name}.md`).split(/^---$/m)[1]);
    expect(role).toMatchObject({ description, skills });
    expect(role.tools).toEqual(tools);
    expect(role.runtime).toEqual(runtime);
    expect(read("docs/flows.md")).toContain(`| \`${name}\` | ${description} |`);
  });

  test("only roles whose result steers a flow must give one", () => {
    const strict = roles.names.filter((name) => !accepts(roles.find(name).runtime.result ?? {}, {}));
    expect(strict).toEqual(["assessor", "debater", "debugger", "goal-condition-evaluator", "orchestration-planner"]);
  });

  test("a debater may defer, but must say how sure it is", () => {
    const { result } = roles.find("debater").runtime;
    expect(accepts(result, { choice: null, confidence: "Low" })).toBe(true);
    expect(accepts(result, { choice: "SQLite" })).toBe(false);
  });

  test("the squad leader's form, filled in, is a spawn request", () => {
    const blanks = { Topology: "mesh", "Design phase": "FULL", Model: "default", "READY TO PROCEED": "YES" };
    const form = roles.find("squad-leader").prompt.split("```")[1];
    const filled = form
      .replace(/(\w[\w ]*): <[^>]+>$/gm, (line, label) => (blanks[label] ? `${label}: ${blanks[label]}` : line))
      .replace(/<[^>]+>/g, "worker");
    expect(readSpawnRequest(filled).tasks).toHaveLength(2);
  });
});

describe("presets", () => {
  test.for(variants)("%s %s plans cleanly, and its conditions can hold", async ([preset, mode]) => {
    const team = await plan(preset, { mode: mode || undefined });
    expect(team.warnings.filter((warning) => !warning.includes("is a chain"))).toEqual([]);
    expect(JSON.stringify([team.tasks, team.members, team.context])).not.toMatch(/\{\w+\}/);

    for (const { key, field, values, source } of conditions(team.tasks)) {
      if (field === "findings") expect(["some", "none"], key).toEqual(expect.arrayContaining(values));
      else if (source.ask) expect([field, values], key).toEqual(["approved", [true]]);
      else {
        const { properties, required = [] } = source.result ?? team.roles[source.role].result;
        expect(properties, key).toHaveProperty(field);
        const holds = (value) => (value === "none" ? !required.includes(field) : accepts(properties[field], value));
        expect(values.filter(holds), key).toEqual(values);
      }
    }
  });

  test("auto has one flow for each of the assessor's choices", async () => {
    const team = await plan("auto");
    const flows = team.tasks.flatMap((task) => task.when?.["assess.flow"] ?? []);
    expect(flows.toSorted()).toEqual(team.roles.assessor.result.properties.flow.enum.toSorted());
  });

  test("in every flow of auto, a sensitive diff is audited and a visible one gets QA last", async () => {
    const builders = allTasks((await plan("auto")).tasks).filter((task) => task.role === "engineer");
    expect(builders).toHaveLength(7);
    for (const reviews of builders.flatMap((task) => [task.review, ...Object.values(task.strategies ?? {})])) {
      const auditor = reviews.find(({ role }) => role === "security-auditor");
      expect(auditor.if ?? ["sensitive"]).toContain("sensitive");
      const last = Math.max(...reviews.map(({ stage = 1 }) => stage));
      expect(reviews.filter(({ stage = 1 }) => stage === last)).toMatchObject([{ role: "qa-engineer", if: ["ui"] }]);
    }
  });

  test.for(["tdd", "full-stack", "review", "testing", "migration"])("%s has no lead or closing", async (preset) => {
    const team = await plan(preset);
    expect(team.roles).not.toHaveProperty("lead");
    expect(team.tasks.filter((task) => task.ask || task.records || task.id === "interview")).toEqual([]);
  });

  test("a member keeps the skills that each of its tasks names", async () => {
    const { members } = await plan("feature");
    const skills = Object.fromEntries(members.map(({ name, skills }) => [name, skills?.map((skill) => skill.name)]));
    expect(skills).toMatchObject({
      backend: ["contract-first"],
      frontend: ["contract-first", "accessible-ui"],
      tester: ["end-to-end-tests"],
    });
  });

  test("standard builds from a given plan without an architect", async () => {
    const repo = project({ [CONFIG]: config, "plan.md": "Add the limiter." });
    const { tasks } = await repo.plan({ preset: "standard", plan: "plan.md" });
    expect(allTasks(tasks).flatMap((task) => task.role ?? [])).toEqual(["engineer", "learning-extractor"]);
  });
});
