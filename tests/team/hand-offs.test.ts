import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { agentEnvironment, scriptedPlayer } from "../support/agents.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { done, report, scratchTeam, shell, writeFile } from "../support/team.ts";

const CHAIN = [
  { id: "one", member: undefined },
  { id: "two", member: undefined, after: ["one"] },
];
const config = { checks: { test: "true" } };

/** The folders of the member's conversations, each made when an agent is started for it. */
function conversations(team, member) {
  const folder = path.join(team.folder().dir, "agents", member);
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
}

const until = (holds) => expect.poll(holds, { timeout: 30_000 }).toBe(true);

async function teamOf(agent, context, options) {
  const env = agentEnvironment(context, [agent], scratchFolder({}));
  const team = await scratchTeam({ config, ...options, env });
  return { ...team, run: () => team.run(scriptedPlayer(agent, team.model.url)) };
}

test("the agents of a reviewer and of the next task start while a task runs, and nobody is hired for that", async () => {
  let early = [];
  const team = await scratchTeam({
    config,
    tasks: [{ ...CHAIN[0], review: ["grill"] }, CHAIN[1]],
    async play({ task, role }) {
      if (role === "grill") return [report("APPROVED")];
      if (task === "two") return [shell("cp one.txt two.txt"), done];
      await until(() => conversations(team, "engineer").length === 2 && conversations(team, "grill").length === 1);
      early = team.view().members.map(({ name }) => name);
      return [writeFile("one.txt", "1\n"), done];
    },
  });
  expect((await team.run()).status).toBe("complete");
  expect(early).toEqual(["engineer"]);
  expect(team.onBranch("two.txt")).toBe("1\n");
  expect([conversations(team, "engineer").length, conversations(team, "grill").length]).toEqual([2, 1]);
  expect(team.cues.at(-1).request.replies).toBe(0);
});

test("Claude Code's report ends its turn, and its successor reads the guidance that has just landed", async (context) => {
  const team = await teamOf("claude", context, {
    tasks: CHAIN,
    files: { "AGENTS.md": "Tie reef knots.\n" },
    async play({ task }) {
      if (task === "two") return [done];
      const started = (name) => fs.readdirSync(path.join(team.folder().dir, "agents/engineer", name)).length > 0;
      await until(() => conversations(team, "engineer").filter(started).length === 2);
      return [shell("echo 'Tie bowlines.' > AGENTS.md"), done];
    },
  });
  expect((await team.run()).status).toBe("complete");
  expect(team.model.requests.map(({ task }) => task)).toEqual(["one", "two"]);
  expect(team.model.requests[1].system).toContain("Tie bowlines.");
});

test("Claude Code sees a call that failed beside its report, and feedback after a report", async (context) => {
  const team = await teamOf("claude", context, {
    tasks: [CHAIN[0]],
    config: { checks: { test: "test ! -e bad.txt" } },
    play: ({ n }) => [shell(n === 1 ? "touch bad.txt" : "rm bad.txt; echo Slipped; exit 1"), done],
  });
  expect((await team.run()).status).toBe("complete");
  const [, second, third, ...more] = team.model.requests;
  expect(second.news).toContain("Sent back");
  expect(third.news).toContain("Slipped");
  expect(more).toEqual([]);
});

test("an agent that reaches its tools over HTTP has them, though it started before its member was hired", async (context) => {
  const team = await teamOf("gemini", context, {
    tasks: [{ ...CHAIN[0], review: ["grill"] }],
    async play({ role }) {
      if (role === "grill") return [report("APPROVED")];
      const folder = path.join(team.folder().dir, "agents/grill");
      const hasSession = () => fs.readdirSync(folder, { recursive: true }).some((file) => /session/.test(file));
      await until(() => fs.existsSync(folder) && hasSession());
      return [shell("touch one.txt"), done];
    },
  });
  expect((await team.run()).status).toBe("complete");
  expect(team.cuesOf("grill")).toHaveLength(1);
});
