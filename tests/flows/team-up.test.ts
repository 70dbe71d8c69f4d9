import { expect, test } from "vitest";
import { done, scratchTeam, shell } from "../support/team.ts";
import { approve, byRole, document, filesOf, moduleOf, noteOf, object, rolesOf, taskOf } from "./script.ts";

const teamUp = { preset: "team-up" };
const writer = (cue) => [document(cue, `# Draft ${cue.n}\n`), done];
const MEMBERS = {
  "spec-writer": writer,
  "plan-writer": writer,
  engineer: () => [...moduleOf("greeting"), done],
  lead: () => [],
};

test("runs spec, plan, research and build in order, and a reviewer keeps its conversation", async () => {
  const team = await scratchTeam({
    play: byRole({ ...MEMBERS, "spec-reviewer": ({ n }) => [n === 1 ? object("No error cases") : approve] }),
  });
  expect((await team.run(teamUp)).status).toBe("complete");
  expect(rolesOf(team)).toEqual([
    "spec-writer",
    "spec-reviewer",
    "spec-writer",
    "spec-reviewer",
    "plan-writer",
    "plan-reviewer",
    "researcher",
    "engineer",
    "qa-reviewer",
  ]);
  expect(team.cuesOf("spec-reviewer").map(({ request }) => request.replies > 0)).toEqual([false, true]);
  const [spec, plan] = ["specs", "plans"].map((folder) =>
    filesOf(team).find((file) => file.startsWith(`docs/team-up/${folder}/`)),
  );
  expect(team.onBranch(spec)).toBe("# Draft 2\n");
  for (const role of ["plan-reviewer", "engineer", "qa-reviewer"]) expect(team.cuesOf(role)[0].news).toContain(spec);
  expect(team.cuesOf("researcher")[0].news).toContain(plan);
  expect(noteOf(team)).toContain(plan);
});

test.for([
  ["spec", "plan-writer"],
  ["plan", "researcher"],
])("an unapproved %s starts nothing after it", async ([stage, next]) => {
  const team = await scratchTeam({
    play: byRole({ ...MEMBERS, [`${stage}-reviewer`]: () => [object("Still vague")] }),
  });
  const view = await team.run(teamUp);
  expect([view.status, view.questions[0].kind]).toEqual(["waiting", "findings"]);
  expect(team.cuesOf(`${stage}-writer`)).toHaveLength(4);
  expect(rolesOf(team).filter((role) => role === next || role === "engineer")).toEqual([]);
  expect(filesOf(team).filter((file) => file.includes(`/${stage}s/`))).toEqual([]);
});

test.for([
  [{ spec: "notes.md" }, ["plan-writer", "plan-reviewer", "researcher", "engineer", "qa-reviewer"]],
  [{ plan: "notes.md", skip: ["research"] }, ["engineer", "qa-reviewer"]],
])("starts from %j, and the remaining gates hold", async ([flags, roles]) => {
  const team = await scratchTeam({ play: byRole(MEMBERS) });
  team.put({ "notes.md": "Greet in Welsh." });
  const view = await team.run({ ...teamUp, ...flags });
  expect(rolesOf(team)).toEqual(roles);
  for (const { news } of team.cues) expect(news).toContain("Greet in Welsh.");
  expect(taskOf(view, "build").checks[0].verdict).toBe("passed");
});

test("an outside review tool's findings go to the engineer", async () => {
  const team = await scratchTeam({
    config: {
      reviewTools: {
        sniffer: "! grep -q debugger src/greeting.js || echo 'Major: A debugger statement (src/greeting.js:2)'",
      },
    },
    play: byRole({
      engineer: ({ n }) => [
        ...moduleOf("greeting"),
        ...(n === 1 ? [shell("echo 'debugger;' >> src/greeting.js")] : []),
        done,
      ],
    }),
  });
  const view = await team.run({ ...teamUp, skip: ["spec", "plan", "research"] });
  expect(view.status).toBe("complete");
  expect(team.cuesOf("engineer")[1].news).toContain("A debugger statement (src/greeting.js:2)");
  expect(team.onBranch("src/greeting.js")).not.toContain("debugger");
  expect(taskOf(view, "build").findings).toMatchObject([{ reviewer: "sniffer", status: "closed" }]);
});
