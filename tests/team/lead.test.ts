import { expect, test, vi } from "vitest";
import { done, report, scratchTeam, shell, teamTool, writeFile } from "../support/team.ts";

const NO_CHECKS = { checks: { test: "true" } };
const addTasks = (...tasks) => teamTool("add_tasks", { tasks: tasks.map((task) => ({ do: "Work.", ...task })) });
const answer = (news, text) => teamTool("answer", { question: /Question (q\d+)/.exec(news)[1], text });
const leadCalls = (team) => team.model.requests.filter(({ role }) => role === "lead");

test("a lead builds a chain, sleeps while it runs, and sees results but no transcripts", async () => {
  const chain = Array.from({ length: 8 }, (_, index) => ({ id: `t${index}`, after: index ? [`t${index - 1}`] : [] }));
  const team = await scratchTeam({
    config: NO_CHECKS,
    play({ role, task, n }) {
      if (role === "lead") return n === 1 ? [addTasks(...chain)] : [done];
      return {
        text: "PRIVATE-THOUGHT",
        calls: [writeFile(`${task}.txt`, "x"), report("DONE", { summary: `RESULT-${task}` })],
      };
    },
  });
  expect((await team.run({ preset: "lead" })).status).toBe("complete");
  expect(team.cues.map(({ task }) => task)).toEqual(["lead", ...chain.map(({ id }) => id), "lead"]);
  expect(team.cues[0].news).toContain("src/answer.js");
  expect(leadCalls(team).at(-1).raw).toContain("RESULT-t7");
  expect(leadCalls(team).at(-1).raw).not.toContain("PRIVATE-THOUGHT");
  expect(leadCalls(team)[0].tools).not.toEqual(expect.arrayContaining(["Bash"]));
  expect(team.cues[1].request.tools).not.toEqual(expect.arrayContaining(["add_tasks"]));
});

test("a member is read-only until its plan is approved, and a rejection carries feedback", async () => {
  const team = await scratchTeam({
    config: NO_CHECKS,
    play({ role, news, n }) {
      if (role === "lead") {
        if (n === 1) return [addTasks({ id: "a", planFirst: true })];
        return news.includes("Question")
          ? [answer(news, news.includes("with tests") ? "approve" : "Add tests.")]
          : [done];
      }
      if (news.includes("Plan approved")) return [writeFile("late.txt", "x"), done];
      return [
        writeFile("early.txt", "x"),
        shell("touch sneaked.txt"),
        done,
        teamTool("submit_plan", { plan: news.includes("Add tests.") ? "Code with tests." : "Code." }),
      ];
    },
  });
  const view = await team.run({ preset: "lead", criteria: "Plans must name tests." });
  expect(view.status).toBe("complete");
  expect(team.cuesOf("lead")[1].news).toContain("Plans must name tests.");
  expect(view.tasks.find(({ id }) => id === "a").files).toEqual(["late.txt"]);
});

test("a blocker goes to the lead, and to the user if the lead leaves it", async () => {
  const team = await scratchTeam({
    config: NO_CHECKS,
    play({ role, task, news, n }) {
      if (role !== "lead") return n === 1 ? [report("BLOCKED", { summary: `Stuck on ${task}.` })] : [done];
      if (n === 1) return [addTasks({ id: "easy" }, { id: "hard", after: ["easy"] })];
      return news.includes("Stuck on easy")
        ? [answer(news, "Use the old API.")]
        : news.includes("Question")
          ? []
          : [done];
    },
  });
  const { questions } = await team.run({ preset: "lead" });
  expect(questions).toMatchObject([{ text: expect.stringContaining("Stuck on hard.") }]);
  await team.operate("answer", { question: questions[0].id, text: "Skip the cache." });
  expect((await team.resume()).decisions.map(({ by }) => by)).toEqual(["lead", "user"]);
  expect(team.view().status).toBe("complete");
});

test("a lead cannot call a team with a failed task complete", async () => {
  const team = await scratchTeam({
    config: { limits: { retries: 0 } },
    play: ({ role, n }) =>
      role !== "lead"
        ? [writeFile("src/answer.js", "broken("), done]
        : n === 1
          ? [addTasks({ id: "a" })]
          : [teamTool("skip_task", { task: "a", reason: "Meh." }), done],
  });
  expect((await team.run({ preset: "lead" })).status).toBe("failed");
});

test("of fifty racing claims one wins, and a reviewer is offered no write task", async () => {
  const names = Array.from({ length: 50 }, (_, index) => `m${index}`);
  const claimed = () => team.cues.filter(({ task, results }) => task !== "prize" && results);
  const team = await scratchTeam({
    config: { ...NO_CHECKS, limits: { agents: 51 } },
    tasks: [
      ...names.map((id) => ({ id })),
      { id: "critic", role: "qa-reviewer" },
      { id: "prize", member: undefined, open: true },
    ],
    async play({ task, n }) {
      if (task === "prize" || n > 1) return [done];
      await vi.waitUntil(() => team.cues.length >= 51, { timeout: 60_000 });
      return [teamTool("list_tasks"), teamTool("claim_task", { task: "prize" })];
    },
  });
  const view = await team.run();
  const winners = claimed().filter(({ results }) => results.includes("Task prize is yours"));
  expect(winners).toHaveLength(1);
  expect(team.cues.filter(({ task }) => task === "prize").map(({ member }) => member)).toEqual([winners[0].member]);
  expect(team.cuesOf("critic")[0].results).not.toMatch(/you can claim it|is yours/);
  expect(view.status).toBe("complete");
});

test("a task that is handed over takes its work along", async () => {
  const team = await scratchTeam({
    config: NO_CHECKS,
    tasks: [{ id: "a" }, { id: "b" }],
    play: ({ member, task }) =>
      member === "a" && task === "a" ? [writeFile("half.txt", "x"), teamTool("hand_over", { to: "b" })] : [done],
  });
  const view = await team.run();
  expect(view.tasks[0]).toMatchObject({ member: "b", status: "completed", files: ["half.txt"] });
});

test("a lead drafts a role, spawns a member of it and winds it down; the role can be saved", async () => {
  const team = await scratchTeam({
    config: NO_CHECKS,
    play({ role, n }) {
      if (role !== "lead") return [done];
      const spawn = (name) => teamTool("spawn_member", { name, role: "poet", prompt: "You write verse." });
      return n === 1
        ? [spawn("ada"), teamTool("spawn_member", { name: "ADA", role: "poet" }), addTasks({ id: "a", member: "ada" })]
        : [teamTool("wind_down", { member: "ada" }), done];
    },
  });
  expect((await team.run({ preset: "lead" })).members.map(({ name }) => name)).toEqual(["lead", "ada"]);
  expect(team.cuesOf("lead")[0].results).toContain('already a member "ada"');
  expect(team.cuesOf("poet")[0].request.system).toContain("You write verse.");
  await team.cli("roles", "--save", "scratch");
  expect((await team.cli("roles", "--json")).json.map(({ name }) => name)).toContain("poet");
});

test("a lead whose context is compacted is given its team again", async () => {
  const full = { input: 100_000_000, output: 1 };
  let compacted;
  const team = await scratchTeam({
    config: { ...NO_CHECKS, limits: { tokens: 1e12 } },
    play({ role, n, request }) {
      if (role !== "lead") return [done];
      if (n === 1)
        return {
          calls: [
            teamTool("spawn_member", { name: "ada", role: "engineer" }),
            addTasks({ id: "parser", member: "ada" }),
          ],
          usage: full,
        };
      if (!request.raw.includes('spawn_member\\"') && request.raw.includes("- parser [")) compacted ??= request;
      return request.news.includes("is finished") ? [done] : [];
    },
  });
  await team.run({
    preset: "lead",
    model: "anthropic/claude-sonnet-5-6",
    budget: 1e9,
    env: { ...team.env, ANTHROPIC_API_KEY: "fake" },
  });
  const text = compacted.messages.map(({ text }) => text).join("\n");
  expect(text).toContain("ada (engineer)");
  expect(text).toMatch(/- parser \[\w+; ada/);
});

test("a feedback gate holds its dependants while other work goes on, and its answer binds them", async () => {
  const team = await scratchTeam({
    config: NO_CHECKS,
    tasks: [
      { id: "gate", role: undefined, member: undefined, ask: "feedback", do: "REST or gRPC?" },
      { id: "api", after: ["gate"] },
      { id: "client", after: ["api"] },
      { id: "other" },
    ],
  });
  const waiting = await team.run();
  expect(team.cues.map(({ task }) => task)).toEqual(["other"]);
  await team.operate("answer", { question: waiting.questions[0].id, text: "REST, please." });
  await team.resume();
  expect(team.cuesOf("client")[0].news).toContain("REST, please.");
});
