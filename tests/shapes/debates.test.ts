import { expect, test } from "vitest";
import { agentEnvironment } from "../support/agents.ts";
import { done, report, scratchTeam, teamTool } from "../support/team.ts";
import { sentTo } from "./support.ts";

const phaseOf = ({ task }) => /\/(\w+)-/.exec(task)?.[1];
const argue = (cue, choice, more) =>
  report("DONE", { summary: `${phaseOf(cue)}-OF-${cue.member}`, result: { choice, confidence: "High", ...more } });
const turnOf = (team, task) => team.cues.find((cue) => cue.task === task);

test("the command prints only the record, and takes its options from the positions", async () => {
  const words = { "debater-1": "Postgres", "debater-2": "Use postgres.", "debater-3": "PostgreSQL" };
  const final = { rationale: "We run it already.", revisitIf: "We stop running it.", sameAs: ["Postgres"] };
  const team = await scratchTeam({
    play: (cue) => [argue(cue, words[cue.member], phaseOf(cue) === "converge" && final)],
  });
  const { code, stdout } = await team.cli("debate", "Which store?", ...team.flags);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^## Debate: Which store\?\nDate: .*\nParticipants: debater-1, debater-2, debater-3\n\n### Decision\nPostgres\n\nChosen by consensus/,
  );
  expect(stdout).toMatch(/### Confidence\nHigh\n\n### What Would Change This Decision\n- We stop running it\.\n$/);
  expect(turnOf(team, "debate/challenge-debater-3").news).toContain("\n- Postgres\n- PostgreSQL\n");
  expect(team.cues).toHaveLength(12);
  expect(team.git("branch", "--list", "ropeteam/*")).toBe("");
});

test("after a split, the record has the user's choice", async () => {
  const team = await scratchTeam({ play: (cue) => [argue(cue, cue.member === "debater-1" ? "SQLite" : "Postgres")] });
  const split = await team.cli(
    "debate",
    "Which store?",
    "--option",
    "SQLite",
    "--option",
    "Postgres",
    "--debaters",
    "2",
    ...team.flags,
  );
  expect(split.code).toBe(3);
  expect(split.stdout).toContain("### Decision\nEscalated to user — no consensus");
  await team.cli("answer", "scratch", "q1", "sqlite, as we have no server");
  const [resumed, status] = [await team.cli("resume", "scratch"), await team.cli("status", "scratch")];
  expect(resumed.code).toBe(0);
  expect(resumed.stdout).toMatch(
    /^## Debate.*### Decision\nSQLite\n\nChosen by the user.*as we have no server.*### Dissenting Views\n\*\*debater-2/s,
  );
  expect(status.stdout).toContain(resumed.stdout);
  expect((await team.cli("status", "scratch", "--markdown")).stdout).toBe(resumed.stdout);
  expect(team.view().debate).toEqual({ outcome: "split", choice: "SQLite" });
});

const STEP = {
  id: "store",
  role: undefined,
  member: undefined,
  do: "Which store?",
  debate: { options: ["SQLite", "Postgres"] },
};

test("no tool shows a position early, and challenges reach their target", async () => {
  const team = await scratchTeam({
    tasks: [STEP],
    play(cue) {
      const others = ["debater-1", "debater-2", "debater-3"].filter((name) => name !== cue.member);
      const leaks = others.flatMap((to) => [
        teamTool("send_message", { to, text: `LEAK-BY-${cue.member}` }),
        teamTool("add_note", { task: `store/position-${to}`, text: `LEAK-BY-${cue.member}` }),
        teamTool("hand_over", { to }),
      ]);
      const calls = {
        position: [
          ...leaks,
          teamTool("send_message", { to: "*", text: `LEAK-BY-${cue.member}` }),
          teamTool("list_tasks"),
        ],
        challenge:
          cue.member === "debater-3" && cue.n === 1
            ? [teamTool("send_message", { to: "debater-1", text: "AIMED-CHALLENGE" })]
            : [],
      };
      return [...(calls[phaseOf(cue)] ?? []), argue(cue, "SQLite")];
    },
  });
  expect((await team.run({ maxAgents: 1 })).debate).toEqual({ outcome: "consensus", choice: "SQLite" });
  for (const { member, raw, task } of team.model.requests) {
    const foreign = new RegExp(`(LEAK-BY${task.includes("position") ? "|position-OF" : ""})-(?!${member})`);
    expect(raw).not.toMatch(foreign);
  }
  expect(team.cues).toHaveLength(12);
  expect(turnOf(team, "store/revise-debater-1").request.raw).toContain("AIMED-CHALLENGE");
  expect(turnOf(team, "store/revise-debater-1").news).toMatch(
    /position-OF-debater-1.*challenge-OF-debater-2.*challenge-OF-debater-3/s,
  );
  expect(sentTo(team, "debater-2")).not.toContain("AIMED-CHALLENGE");
});

test("a debater at other work cannot write to one that has yet to state its position", async () => {
  const { promise: tried, resolve } = Promise.withResolvers();
  const team = await scratchTeam({
    tasks: [
      { ...STEP, debate: { ...STEP.debate, debaters: ["ada", "bob"].map((member) => ({ member, role: "engineer" })) } },
    ],
    async play(cue) {
      if (cue.task === "other") return [teamTool("send_message", { to: "bob", text: "LEAK" }), done];
      if (cue.task === "store/position-ada")
        await team.operate("add_tasks", { tasks: [{ id: "other", do: "Work.", member: "ada" }] });
      if (cue.task === "store/position-bob") await tried;
      return [argue(cue, "SQLite")];
    },
  });
  const onStep = (_, state) => state.tasks.get("other")?.status === "completed" && resolve();
  expect((await team.run({}, { onStep })).status).toBe("complete");
  expect(sentTo(team, "bob")).not.toContain("LEAK");
});

test("as a preset's step, a debate steers later tasks and files its record", async () => {
  const on = (id, choice) => ({ id, after: ["store"], when: { "store.choice": choice }, records: ["decision-record"] });
  const team = await scratchTeam({
    tasks: [{ ...STEP, debate: { ...STEP.debate, debaters: 2 } }, on("lite", "SQLite"), on("server", "Postgres")],
    play: (cue) =>
      cue.role === "debater" ? [argue(cue, cue.member === "debater-1" ? "SQLite" : "Postgres")] : undefined,
  });
  const { questions } = await team.run();
  await team.operate("answer", { question: questions[0].id, text: "postgres" });
  expect((await team.resume()).status).toBe("complete");
  expect(team.cuesOf("engineer").map(({ task }) => task)).toEqual(["server"]);
  const date = new Date(team.view().startedAt).toISOString().slice(0, 10);
  expect(team.onBranch(`docs/team-up/decisions/${date}-scratch.md`)).toContain("### Decision\nPostgres");
});

test("the lead has existing members debate, and hears the outcome while other work goes on", async () => {
  const { promise: heard, resolve: hear } = Promise.withResolvers();
  const team = await scratchTeam({
    async play(cue) {
      const { member, news, n, task } = cue;
      if (task === "slow") return void (await heard);
      if (member !== "lead") return [argue(cue, "SQLite")];
      if (n === 1)
        return [
          teamTool("spawn_member", { name: "ada", role: "engineer" }),
          teamTool("spawn_member", { name: "bob", role: "researcher" }),
          teamTool("add_tasks", { tasks: [{ id: "slow", do: "Take a while.", member: "eve" }] }),
          teamTool("start_debate", { question: "Which store?", members: ["ada", "ada"] }),
          teamTool("start_debate", { question: "Which store?", members: ["ada", "bob"], positions: ["Postgres"] }),
        ];
      if (news.includes("SQLite, by consensus")) hear();
      return news.includes("Every task") ? [done] : [];
    },
  });
  const view = await team.run({ preset: "lead" });
  expect(view).toMatchObject({ status: "complete", debate: { outcome: "consensus", choice: "SQLite" } });
  expect(view.members.map(({ name }) => name)).toEqual(["lead", "ada", "bob", "eve"]);
  expect(team.cuesOf("ada").map(({ news }) => news.includes("Argue for: Postgres"))).toEqual([true, true, true, false]);
  expect(sentTo(team, "lead")).not.toMatch(/(position|challenge|revise)-OF/);
});

test("debaters may be different vendors' programs", async (context) => {
  const team = await scratchTeam({ play: (cue) => [argue(cue, "SQLite")] });
  Object.assign(team.env, agentEnvironment(context, ["claude", "gemini"], team.env.HOME));
  const debate = { options: ["SQLite", "Postgres"], debaters: 2, agents: ["claude", "gemini"] };
  const view = await team.run({ preset: undefined, model: undefined, agent: "claude", debate });
  expect(view).toMatchObject({ status: "complete", debate: { outcome: "consensus", choice: "SQLite" } });
  expect(["debater-1", "debater-2"].map((name) => team.cuesOf(name).map(({ request }) => request.wire))).toEqual([
    Array(4).fill("anthropic"),
    Array(4).fill("gemini"),
  ]);
  expect(turnOf(team, "debate/challenge-debater-1").news).toContain("position-OF-debater-2");
});
