import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { done, scratchTeam, shell, writeFile } from "../support/team.ts";

const config = { checks: { test: "true" } };

test("hook scripts in the home folder and in an ignored .claude run", async (context) => {
  needProgram(context, "bwrap");
  const command = 'sh ~/.claude/hooks/a.sh && sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/b.sh';
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config,
    files: {
      ".gitignore": ".claude\n",
      ".claude/settings.json": JSON.stringify({
        hooks: { TaskCompleted: [{ hooks: [{ type: "command", command }] }] },
      }),
      "../home/.claude/hooks/a.sh": "test -e a.txt || exit 2",
      ".claude/hooks/b.sh": "test -e b.txt || exit 2",
    },
    play: ({ n }) => [writeFile(n === 1 ? "a.txt" : "b.txt", "x"), done],
  });
  expect((await team.cli("run", "Go", "--preset", "scratch", ...team.flags)).code).toBe(0);
  expect([team.onBranch("b.txt"), team.onBranch(".claude/hooks/b.sh")]).toEqual(["x", undefined]);
});

test("a member reads the checkout's files, but no remote's token", async (context) => {
  needProgram(context, "bwrap");
  const look = () => `cat ${team.cwd}/src/answer.js ${team.cwd}/.git/config .git/config > seen.txt; true`;
  const team = await scratchTeam({ tasks: [{ id: "a" }], config, play: () => [shell(look()), done] });
  team.git("remote", "add", "origin", "https://user:made-up-token@example.invalid/a.git");
  await team.run();
  expect(team.onBranch("seen.txt")).toContain("42");
  expect(team.onBranch("seen.txt")).not.toContain("made-up-token");
});

test("a link to a key under copy starts no member, and is named", async () => {
  const files = { "../home/.ssh/id": "made-up-key" };
  const team = await scratchTeam({ tasks: [{ id: "a" }], config: { ...config, copy: ["key"] }, files });
  symlinkSync(`${team.env.HOME}/.ssh/id`, `${team.cwd}/key`);
  team.commit({});
  const { code, stdout, stderr } = await team.cli("run", "Go", "--preset", "scratch", ...team.flags);
  expect([code === 0, team.cues]).toEqual([false, []]);
  expect(stdout + stderr).toContain(".ssh/id");
});
