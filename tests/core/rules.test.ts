import { describe, expect, test } from "vitest";
import { budgetOf } from "../../src/core/budget.ts";
import { nextDeadline } from "../../src/core/limits.ts";
import { getLine, getMember, getTask } from "../../src/core/lookup.ts";
import { trespass } from "../../src/core/scope.ts";
import { describeCost } from "../../src/core/spend.ts";
import { teamStatus } from "../../src/core/status.ts";
import { drivenTeam } from "./driven.ts";

const named = (...ids) => ids.map((id) => ({ id, member: id }));
const questions = ({ state }) => [...state.questions.values()];

describe("the graph", () => {
  test.each([
    [
      [
        { id: "a", after: ["c"] },
        { id: "b", after: ["a"] },
        { id: "c", after: ["b"] },
        { id: "d", after: ["a"] },
      ],
      /cycle: a → c → b → a\./,
    ],
    [[{ id: "a", after: ["ghost"] }], /"a" comes after "ghost"/],
    [[{ id: "a" }, { id: "a" }], /Two tasks have the id "a"/],
    [
      [
        { id: "a", owns: ["src/api/"] },
        { id: "b", owns: ["./src/api/**"] },
      ],
      /"a" and "b" can run at the same time, and both own src\/api/,
    ],
    [
      [
        { id: "a", member: "Ada" },
        { id: "b", member: "ada" },
      ],
      /differ only in case/,
    ],
    [[{ id: "a", member: "User" }], /reserved/],
    [[{ id: "a", member: "../x" }], /cannot name a member/],
  ])("refuses %j", (tasks, reason) => expect(() => drivenTeam(tasks)).toThrow(reason));

  test("the critical path starts first", () => {
    const team = drivenTeam([...named("short", "long"), { id: "next", after: ["long"] }], { limits: { agents: 1 } });
    expect(team.working()).toEqual(["long"]);
  });

  test("the narrower scope wins, and a task without one keeps out of concurrent scopes only", () => {
    const { state } = drivenTeam([
      { id: "wide", owns: ["src/"] },
      { id: "narrow", owns: ["src/api/"] },
      { id: "free" },
      { id: "later", after: ["wide", "narrow"] },
    ]);
    const why = (id, path) => trespass(state, getTask(state, id), path);
    expect(why("wide", "src/api/a.js")).toBe("owned by task narrow");
    expect(why("wide", "src/apiary.js")).toBeUndefined();
    expect(why("narrow", "src/b.js")).toBe("outside your scope");
    expect(why("free", "src/b.js")).toBe("owned by task wide");
    expect(why("free", "README.md")).toBeUndefined();
    expect(why("later", "src/api/a.js")).toBeUndefined();
  });

  test("a task may add a dependency to its own package, and to no other", () => {
    const team = drivenTeam([{ id: "a", member: "a", owns: ["packages/a/src/"] }]);
    const manifest = (path) => ({ path, dependencies: true });
    team.submit("a", [
      manifest("packages/a/package.json"),
      manifest("pnpm-lock.yaml"),
      manifest("packages/b/package.json"),
    ]);
    expect(getTask(team.state, "a").feedback.detail).toBe("- packages/b/package.json (edited): outside your scope");
  });
});

describe("the landing queue", () => {
  function landAll(team, bad) {
    let runs = 0;
    while (team.jobs("build").length + team.jobs("check").length > 0) {
      if (team.jobs("build").length > 0) team.build();
      else {
        runs++;
        team.check(team.jobs("check")[0].trial.tree.split("+").includes(bad) ? "failed" : "passed");
      }
    }
    return runs;
  }
  const ids = Array.from({ length: 32 }, (_, index) => `t${index}`);

  test("tasks that finish together share one run of the checks", () => {
    const team = drivenTeam(named(...ids), { limits: { agents: 32 } });
    for (const id of ids) team.submit(id, [id]);
    expect(landAll(team)).toBe(2);
    expect(team.state.unfinished).toBe(0);
  });

  test.each(["t1", "t17", "t31"])("a bad change, %s, is found by halving and refused alone", (bad) => {
    const team = drivenTeam(named(...ids), { limits: { agents: 32 } });
    for (const id of ids) team.submit(id, [id]);
    expect(landAll(team, bad)).toBeLessThanOrEqual(10);
    expect(ids.filter((id) => !getTask(team.state, id).landed)).toEqual([bad]);
    expect(ids.filter((id) => getTask(team.state, id).setbacks.length > 0)).toEqual([bad]);
  });

  test("an approval survives a move to a newer base, and ends when the patch changes", () => {
    const team = drivenTeam([{ id: "a", member: "a", review: [{ role: "reviewer" }] }]);
    const refusedAtLanding = () => {
      team.build();
      team.check("timed-out");
    };
    team.submit("a", ["one"]);
    team.check("passed");
    team.submit("reviewer", [], { status: "APPROVED" });
    refusedAtLanding();
    team.submit("a", ["one"]);
    team.check("passed");
    expect(getLine(team.state).queue).toEqual(["a"]);
    refusedAtLanding();
    team.submit("a", ["two"]);
    team.check("passed");
    expect(team.working()).toEqual(["reviewer"]);
  });

  test("a call from a turn that was superseded is refused", () => {
    const team = drivenTeam(named("a"));
    const stale = { name: "a", turn: getMember(team.state, "a").turn.job };
    team.endTurn("a", { kind: "crashed", error: "Gone." });
    expect(() => team.send({ type: "report", report: { status: "DONE", summary: "Late." }, by: stale })).toThrow(
      /turn is over/,
    );
  });
});

describe("limits", () => {
  const spend = (team, member, usage) => team.send({ type: "recordUsage", member, usage });

  test("every limit is finite by default, and grows with the tasks", () => {
    const [small, large] = [named("a"), named("a", "b", "c")].map((tasks) => budgetOf(drivenTeam(tasks).state, ""));
    expect(Object.values(large).every(Number.isFinite)).toBe(true);
    expect(large.usd).toBeGreaterThan(small.usd);
  });

  test("a subscription's dollars are estimates, and count only against a limit that was set", () => {
    const [free, capped] = [undefined, 5].map((usd) => drivenTeam(named("a"), { limits: { usd } }));
    for (const team of [free, capped]) spend(team, "a", { usd: 1000, estimate: true });
    expect(describeCost(free.state.spend)).toBe("$1000.00 (estimate)");
    expect([free.working(), capped.working()]).toEqual([["a"], []]);
  });

  test("a role has limits of its own", () => {
    const roles = drivenTeam(named("a")).state.plan.roles;
    const team = drivenTeam(named("a", "b"), {
      roles: { ...roles, engineer: { ...roles.engineer, limits: { agents: 1, tokens: 100 } } },
    });
    expect(team.working()).toHaveLength(1);
    spend(team, team.working()[0], { tokens: 100 });
    expect(questions(team)).toMatchObject([{ kind: "limit", role: "engineer", limit: "tokens" }]);
  });

  test("time pauses the team when it is up, and time spent waiting is not counted", () => {
    const team = drivenTeam(named("a"), { limits: { seconds: 10 } });
    team.finish(team.jobs("publish")[0], { at: "c0" });
    expect(nextDeadline(team.state)).toBe(10_000);
    team.send({ type: "tick" }, 10_000);
    expect(teamStatus(team.state)).toBe("waiting");
    team.send({ type: "answer", question: "q1", text: "yes", by: { name: "user" } }, 5_000_000);
    expect(team.working()).toEqual(["a"]);
    expect(nextDeadline(team.state)).toBe(5_010_000);
  });

  test("an agent that names no price costs unknown, not nothing", () => {
    const team = drivenTeam(named("a"));
    team.endTurn("a");
    expect(describeCost(team.state.spend)).toBe("unknown");
  });
});

describe("supervision", () => {
  test("an idle member is reminded only when nothing else could wake it, and then escalates", () => {
    const team = drivenTeam(named("a", "b"));
    team.endTurn("a");
    expect(team.working()).toEqual(["b"]);
    team.endTurn("b");
    expect(team.working()).toEqual(["a", "b"]);
    team.endTurn("a");
    team.endTurn("b");
    expect(questions(team).map(({ kind, member }) => [kind, member])).toEqual([
      ["stuck", "a"],
      ["stuck", "b"],
    ]);
  });

  test("a failure to start stops further spawns, until it is resolved", () => {
    const team = drivenTeam(named("a", "b"), { limits: { agents: 1 } });
    team.endTurn("a", { kind: "start-failed", error: "Please log in." });
    expect(team.working()).toEqual([]);
    expect(questions(team)[0].text).toContain("Please log in.");
    team.send({ type: "stop" });
    team.send({ type: "resume" });
    expect(team.working()).toEqual(["a"]);
  });

  test("two members that only answer each other are stopped", () => {
    const team = drivenTeam(named("a", "b"), { limits: { exchanges: 6 } });
    const volley = (from, to) => {
      team.as(from, { type: "readMail" });
      team.as(from, { type: "sendMessage", to, text: "No, you." });
    };
    for (let round = 0; round < 3; round++) {
      volley("a", "b");
      volley("b", "a");
    }
    expect(() => volley("a", "b")).toThrow(/has run for 6 messages/);
  });

  test("a lead cannot send a stuck task round for ever", () => {
    const team = drivenTeam(named("a"), { members: [{ name: "lead", role: "lead" }] });
    const asked = [];
    for (let round = 0; round < 3; round++) {
      for (const _ of [1, 2]) team.endTurn("a", { kind: "crashed", error: "Gone." });
      const [{ id, to }] = questions(team);
      asked.push(to);
      if (to === "lead") team.as("lead", { type: "answer", question: id, text: "Again." });
    }
    expect(asked).toEqual(["lead", "lead", "user"]);
  });
});
