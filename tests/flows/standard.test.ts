import { expect, test } from "vitest";
import { done, scratchTeam, teamTool } from "../support/team.ts";
import { answer, byRole, document, filesOf, gives, moduleOf, rolesOf, taskOf } from "./script.ts";

const standard = { preset: "standard" };
const architect = (cue) => [document(cue), gives({ split: true })];
const engineer = ({ task }) => (task.endsWith("integration") ? [done] : [...moduleOf(task.split("/").at(-1)), done]);
const unit = (slug, strategy = "per-unit", after = []) => ({
  unit_slug: slug,
  description: `Build ${slug}.`,
  depends_on: after,
  acceptance_criteria: [`${slug} works`],
  files_in_scope: [`src/${slug}.js`, `tests/${slug}-*`],
  skeptic_strategy: strategy,
});
const reviewersOf = (team, slug) =>
  team.cues.filter(({ task, role }) => task === `build/units/${slug}` && role !== "engineer");

test("each of the planner's strategies gets its reviewers, and units reviewed together land together", async () => {
  const units = [
    unit("alone"),
    unit("costly", "multi-dimensional"),
    unit("client", "integration"),
    unit("login", "integration"),
  ];
  const team = await scratchTeam({
    play: byRole({ architect, engineer, "orchestration-planner": () => [gives({ units })] }),
  });
  const view = await team.run(standard);
  expect(view.status).toBe("complete");
  const roles = (slug) =>
    reviewersOf(team, slug)
      .map(({ role }) => role)
      .sort();
  expect(roles("alone")).toEqual(["skeptic"]);
  expect(roles("costly")).toEqual(["perf-analyst", "security-auditor", "skeptic"]);
  expect([...roles("client"), ...roles("login")]).toEqual([]);
  // The sensitive code is a held unit's, not the integrating task's own.
  expect(roles("integration")).toEqual(["security-auditor", "skeptic"]);
  const { news } = reviewersOf(team, "integration")[0];
  expect(news).toMatch(/- client works\n- login works.*Files: src\/client.js .*src\/login.js/s);
  expect(taskOf(view, "build/units/client").commit).toBe(taskOf(view, "build/units/login").commit);
  expect(filesOf(team).filter((file) => file.startsWith("src/"))).toHaveLength(4);
});

test.for([true, false])(
  "open questions block the engineers, and the answer binds them (feedback: %s)",
  async (feedback) => {
    const team = await scratchTeam({
      play: byRole({
        architect,
        engineer,
        "orchestration-planner": () => [gives({ units: [unit("price")], openQuestions: ["Cents or dollars?"] })],
        lead: () => [teamTool("answer", { question: "q1", text: "Whole cents." })],
      }),
    });
    const view = await team.run({ ...standard, feedback });
    if (feedback) {
      expect(view.questions[0].text).toContain("Cents or dollars?");
      expect(rolesOf(team)).not.toContain("engineer");
      await answer(team, "Whole cents.");
    }
    expect(team.view().status).toBe("complete");
    expect(team.cuesOf("engineer")[0].news).toContain("Whole cents.");
  },
);

test("a malformed result is refused with what to change, and the member can mend it", async () => {
  const bad = [
    [{ unit_slug: "Two Words" }],
    [unit("a", "per-unit", ["b"]), unit("b", "per-unit", ["a"])],
    [unit("a", "per-unit", ["ghost"])],
  ];
  const team = await scratchTeam({
    play: byRole({
      architect,
      engineer,
      "orchestration-planner": () => [...bad, [unit("a")]].map((units) => gives({ units })),
    }),
  });
  expect((await team.run(standard)).status).toBe("complete");
  const { results } = team.cuesOf("orchestration-planner")[0];
  expect(results).toMatch(/result.units.0.unit_slug: .*result.units.0.description: .*call again/);
  expect(results).toMatch(/cycle: a → b → a.*"a" comes after "ghost", but there is no such task/s);
  expect(team.cuesOf("engineer").map(({ task }) => task)).toEqual(["build/units/a"]);
});

test("a plan of one unit needs no planner", async () => {
  const team = await scratchTeam({
    play: byRole({ architect: (cue) => [document(cue), done], engineer: () => [...moduleOf("whole"), done] }),
  });
  expect((await team.run(standard)).status).toBe("complete");
  expect(rolesOf(team)).toEqual(["architect", "skeptic", "engineer", "skeptic"]);
  expect(team.cuesOf("engineer")[0].news).toMatch(/docs\/team-up\/plans\/\S+-plan.md/);
});
