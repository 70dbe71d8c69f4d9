// The graph is changed while work is under way.
import { expect, test } from "vitest";
import { getLine, getTask } from "../../src/core/lookup.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { drivenTeam } from "./driven.ts";

const spec = (id, more) => ({ id, member: id, role: "engineer", do: "Work.", after: [], ...more });

function land(team) {
  team.build();
  team.check("passed");
}

test("whichever task lands held units gets their combined review", () => {
  const team = drivenTeam([
    spec("plan", { role: "researcher" }),
    { id: "build", after: ["plan"], each: "plan.units", review: [{ role: "skeptic" }] },
  ]);
  team.submit("plan", [], {
    result: { units: [{ unit_slug: "u", description: "A unit.", skeptic_strategy: "integration" }] },
  });
  team.as("user", { type: "skipTask", task: "build/integration", reason: "No need." });
  team.as("user", { type: "addTasks", tasks: [spec("x", { after: ["build/u"] })] });
  team.submit("engineer", ["unit"]);
  team.check("passed");
  team.finish(team.jobs("rebase")[0], { head: "c0", conflicts: [] });
  team.submit("x", ["more"]);
  team.check("passed");
  expect(team.working()).toEqual(["skeptic"]);

  team.submit("skeptic", [], { status: "APPROVED" });
  land(team);
  expect(getTask(team.state, "build/u").landed).toBeDefined();
});

test("units of the wrong shape are refused", () => {
  const team = drivenTeam([spec("a")]);
  expect(() => team.submit("a", [], { result: { units: [{ unit_slug: "u", depends_on: "b" }] } })).toThrow(Refusal);
});

test("skipping a blocked task lets nothing past what it waited for", () => {
  const team = drivenTeam([
    { id: "approve", role: undefined, ask: "decision" },
    spec("research", { after: ["approve"] }),
    spec("build", { after: ["research"] }),
  ]);
  team.as("user", { type: "skipTask", task: "research", reason: "No need." });
  expect(team.working()).toEqual([]);
  team.as("user", { type: "answer", question: "q1", text: "yes" });
  expect(team.working()).toEqual(["build"]);
});

test("a lead cannot turn a failure into a skip by retrying it first", () => {
  const team = drivenTeam([spec("lead", { role: "lead" })], { limits: { retries: 0 } });
  team.as("lead", { type: "addTasks", tasks: [spec("a")] });
  team.submit("a", ["bad"]);
  team.build();
  team.check("timed-out");
  team.as("lead", { type: "retryTask", task: "a", guidance: "" });
  team.as("lead", { type: "skipTask", task: "a", reason: "Meh." });
  expect(getTask(team.state, "a").status).toBe("failed");
});

test("a correction that comes while a task is landing lands with it", () => {
  const team = drivenTeam([spec("a")]);
  team.submit("a", ["first"]);
  team.as("user", { type: "sendMessage", to: "a", text: "Also fix the second." });
  land(team);
  expect(getLine(team.state).tip).toBe("c0");
  team.submit("a", ["first", "second"]);
  team.build();
  expect(getTask(team.state, "a")).toMatchObject({ status: "completed", attempts: 2 });
});

test("a hand-over whose snapshot fails is taken up again", () => {
  const team = drivenTeam([spec("a")], { members: [{ name: "b", role: "engineer" }] });
  team.as("user", { type: "assignTask", task: "a", member: "b" });
  team.send({ type: "failJob", job: team.jobs("snapshot")[0].id, error: "No space left." });
  team.as("user", { type: "answer", question: "q1", text: "retry" });
  expect(team.jobs("snapshot")).toMatchObject([{ member: "a" }]);
  team.finish(team.jobs("snapshot")[0], { commit: "saved" });
  expect(team.jobs("rebase")).toMatchObject([{ work: "saved" }]);
});
