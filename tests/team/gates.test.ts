import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { agentEnvironment, scriptedPlayer } from "../support/agents.ts";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { done, report, scratchTeam, shell, specOf, teamTool, writeFile } from "../support/team.ts";

const taskOf = (view, id) => view.tasks.find((task) => task.id === id);

test.for(["builtin", "claude"])(
  "tdd runs through %s in the sandbox, and a false success is caught",
  async (agent, context) => {
    needProgram(context, "bwrap");
    const env = agentEnvironment(context, [agent], scratchFolder());
    const team = await scratchTeam({
      env,
      play({ role, n }) {
        if (role === "red") return [writeFile("tests/double.test.js", specOf("double", "it(4) === 8")), done];
        if (role === "green")
          return [shell(`echo 'module.exports = (x) => ${n === 1 ? "x" : "x * 2"};' > src/double.js`), done];
      },
    });
    const before = team.git("rev-parse", "HEAD");
    const view = await team.run({ preset: "tdd", ...scriptedPlayer(agent, team.model.url) });

    expect(view).toMatchObject({ status: "complete", sandbox: true });
    expect(team.cues.map(({ role }) => role)).toEqual(["red", "green", "green", "grill", "refactor"]);
    expect(team.cuesOf("green")[1].news).toContain("double");
    expect(team.onBranch("src/double.js")).toContain("x * 2");
    expect(team.git("rev-list", "--count", "main..ropeteam/scratch")).toBe("1");
    expect(taskOf(view, "red")).toMatchObject({ commit: taskOf(view, "green").commit, proofs: ["red"] });
    expect(view.spend.usd).toBeGreaterThan(0);
    expect([team.git("rev-parse", "HEAD"), team.git("status", "--porcelain")]).toEqual([before, ""]);
  },
);

test("red work stays off the branch when its green fails, and green cannot edit the tests", async () => {
  const team = await scratchTeam({
    play: ({ role }) => [
      role === "red" ? writeFile("tests/x.test.js", specOf("x", "it")) : shell("echo > tests/x.test.js"),
      done,
    ],
  });
  const view = await team.run({ preset: "tdd" });
  expect(view.tasks.map(({ status }) => status)).toEqual(["completed", "failed", "pending"]);
  expect(taskOf(view, "green").setbacks.at(-1).detail).toContain("tests/x.test.js");
  expect(team.git("rev-parse", "ropeteam/scratch")).toBe(team.git("rev-parse", "main"));
});

test("a commit is headed by the member's subject, and holds its summary", async () => {
  const said = { subject: "Add a", summary: "It was missing.\u001b" };
  const team = await scratchTeam({ tasks: [{ id: "a" }], play: () => [writeFile("a.txt", "x"), report("DONE", said)] });
  await team.run();
  expect(team.git("log", "-1", "--format=%B", "ropeteam/scratch")).toBe(
    "Add a\n\nIt was missing.\n\nRopeteam-Task: scratch/a",
  );
});

test("an ignored file cannot make a check pass", async () => {
  const team = await scratchTeam({
    files: { ".gitignore": "cache\n" },
    tasks: [{ id: "a" }],
    play: () => [
      writeFile("cache/answer.js", "module.exports = 42;"),
      writeFile("src/answer.js", 'module.exports = require("../cache/answer.js");'),
      done,
    ],
  });
  expect((await team.run()).status).toBe("failed");
  expect(team.cues).toHaveLength(3);
});

test("a failed task is retried with its work and the user's guidance", async () => {
  const team = await scratchTeam({
    tasks: [{ id: "a" }, { id: "b", after: ["a"] }],
    play: ({ task, news }) =>
      task === "b"
        ? undefined
        : news.includes("Put it back.")
          ? [shell("git checkout HEAD -- src"), done]
          : [writeFile("kept.txt", "x"), writeFile("src/answer.js", "broken("), done],
  });
  await team.run();
  const { code } = await team.cli("retry", "scratch", "a", "Put it back.");
  expect(code).toBe(0);
  expect(team.onBranch("kept.txt")).toBe("x");
  expect(team.cuesOf("b")).toHaveLength(1);
});

test("with no checks, nothing says passed", async () => {
  const team = await scratchTeam({
    files: { "package.json": "{}" },
    config: { checks: undefined },
    tasks: [{ id: "a" }],
    play: () => [writeFile("a.txt", "x"), done],
  });
  const outputs = [
    await team.cli("run", "Go.", "--preset", "scratch", ...team.flags),
    await team.cli("status", "--markdown"),
    await team.cli("verify"),
  ];
  for (const { code, stdout, stderr } of outputs) {
    expect(code).toBe(0);
    expect(stdout).toMatch(/unchecked/i);
    expect(stdout + stderr).not.toMatch(/passed/i);
  }
});

test("a failing base is reported before any model is called, and a narrower command lets the team start", async () => {
  const team = await scratchTeam({
    files: { "tests/old.test.js": specOf("answer", "it === 0") },
    tasks: [{ id: "a" }],
  });
  const waiting = await team.run();
  expect(waiting.questions).toMatchObject([{ kind: "base" }]);
  expect(team.model.requests).toHaveLength(0);
  await expect(team.operate("answer", { question: "q1", text: "continue" })).rejects.toThrow(/run <command>/);
  await team.operate("answer", { question: "q1", text: "node --test tests/answer.test.js" });
  expect((await team.resume()).status).toBe("complete");
});

test("a pass is reused for the same tree", async () => {
  const runs = path.join(scratchFolder(), "runs");
  const team = await scratchTeam({
    config: { checks: { test: `echo >> ${runs}` } },
    tasks: [
      { id: "a", review: ["qa-reviewer"] },
      { id: "b", after: ["a"] },
    ],
    play: ({ role, task }) => (role === "engineer" && task === "a" ? [writeFile("a.txt", "x"), done] : undefined),
  });
  expect((await team.run({ sandbox: false })).status).toBe("complete");
  expect(fs.readFileSync(runs, "utf8")).toBe("\n\n");
});

const CHANGED_ANSWER = [
  writeFile("src/answer.js", "module.exports = 7;\n"),
  writeFile("tests/answer.test.js", specOf("answer", "it === 7")),
  done,
];

test.each([
  ["accepts it by name", { accepts: ["gate-change"] }, "complete"],
  ["only approves", {}, "waiting"],
])("a changed test whose earlier version fails, when the reviewer %s", async (_, more, status) => {
  const team = await scratchTeam({
    tasks: [{ id: "a", review: ["qa-reviewer"] }],
    play: ({ role }) => (role === "engineer" ? CHANGED_ANSWER : [report("APPROVED", more)]),
  });
  expect((await team.run()).status).toBe(status);
  expect(team.onBranch("src/answer.js")).toContain(status === "complete" ? "7" : "42");
  expect(team.cuesOf("qa-reviewer")[0].news).toContain("tests/answer.test.js");
});

test("with no reviewer, the user accepts a changed test", async () => {
  const team = await scratchTeam({ tasks: [{ id: "a" }], play: () => CHANGED_ANSWER });
  await team.operate("answer", { question: (await team.run()).questions[0].id, text: "accept" });
  expect(taskOf(await team.resume(), "a").waivers).toEqual({ "gate-change": "user" });
  expect(team.onBranch("src/answer.js")).toContain("7");
});

test("one task cannot clear the way for another by deleting a test", async () => {
  const team = await scratchTeam({
    tasks: [{ id: "first" }, { id: "second", after: ["first"] }],
    play: ({ task }) => [
      task === "first" ? shell("rm tests/answer.test.js") : writeFile("src/answer.js", "module.exports = 0;"),
      done,
    ],
  });
  expect((await team.run()).questions).toMatchObject([{ kind: "waiver", task: "second" }]);
  expect(team.onBranch("src/answer.js")).toContain("42");
});

test("a member that edits the config changes no gate of its own team", async () => {
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    play: () => [
      writeFile(".ropeteam/config.yaml", "checks: { test: 'true' }"),
      writeFile("src/answer.js", "broken("),
      done,
    ],
  });
  expect((await team.run()).status).toBe("failed");
});

test.each([
  ["a deletion", "rm src/answer.js tests/answer.test.js"],
  ["one end of a rename", "mkdir -p mine && mv package.json mine/"],
  ["a link", "ln -s /etc/hostname link"],
  ["a mode", "chmod +x src/answer.js"],
])("%s outside the scope never lands", async (_, command) => {
  const team = await scratchTeam({
    tasks: [{ id: "a", owns: ["mine/"] }],
    config: { limits: { retries: 0 } },
    play: () => [shell(command), done],
  });
  expect(taskOf(await team.run(), "a").note).toMatch(/outside the task's scope/);
  expect(team.git("diff", "main", "ropeteam/scratch")).toBe("");
});

test("an edit outside the scope is refused at once, and the file can be asked for", async () => {
  const team = await scratchTeam({
    tasks: [{ id: "a", owns: ["mine/"] }],
    play: ({ n }) => [
      writeFile("README.md", "x"),
      n === 1 ? teamTool("request_file", { paths: "README.md", reason: "It is stale." }) : done,
    ],
  });
  const [question] = (await team.run()).questions;
  expect(team.cues[0].results).toContain("request_file");
  await team.operate("answer", { question: question.id, text: "Allow." });
  await team.resume();
  expect(team.onBranch("README.md")).toBe("x");
});

test("a role that writes documents lands them unchecked, and nothing else", async () => {
  const team = await scratchTeam({
    tasks: [{ id: "a", role: "spec-writer" }],
    play: () => [writeFile("docs/spec.md", "x"), writeFile("src/answer.js", "broken("), done],
  });
  expect(taskOf(await team.run(), "a")).toMatchObject({
    status: "completed",
    files: ["docs/spec.md"],
    dropped: ["src/answer.js"],
    checks: [],
  });
  expect(team.onBranch("src/answer.js")).toContain("42");
});

test("a member that breaks the set-up is told, and can mend it", async () => {
  const team = await scratchTeam({
    config: { setup: "node -e 'require(\"./package.json\")'" },
    tasks: [{ id: "a" }],
    play: ({ n }) => [shell(n === 1 ? "echo , >> package.json" : "git checkout HEAD -- package.json"), done],
  });
  expect((await team.run()).status).toBe("complete");
  expect(team.cues[1].news).toMatch(/could not run/);
});

test.each([
  ["exits 1", "exit 1", "failed"],
  ["hangs", "sleep 30", "failed"],
  ["reads Claude Code's JSON", `grep -q '"task_id":"a"' && test -e "$CLAUDE_PROJECT_DIR/a.txt"`, "complete"],
])("a TaskCompleted hook that %s", async (_, hook, status) => {
  const config = { checks: { test: "true" }, hooks: { TaskCompleted: hook }, limits: { retries: 0, checkTimeout: 2 } };
  const team = await scratchTeam({ tasks: [{ id: "a" }], config, play: () => [writeFile("a.txt", "x"), done] });
  expect((await team.run()).status).toBe(status);
});

test("a TeammateIdle hook from Claude Code's settings keeps a member working, but not for ever", async () => {
  const hooks = { TeammateIdle: [{ hooks: [{ type: "command", command: "echo 'Keep going.' >&2; exit 2" }] }] };
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    files: { ".claude/settings.json": JSON.stringify({ hooks }) },
    play: ({ n }) => (n === 1 ? [] : [done]),
  });
  expect((await team.run()).status).toBe("complete");
  expect(team.cues.map(({ news }) => news.includes("Keep going."))).toEqual([false, true, true, true]);
});

test("a hook's script cannot be rewritten to pass, by the task itself or by one before it", async () => {
  const team = await scratchTeam({
    files: { "hook.sh": "test ! -e forbidden.txt || exit 2\n" },
    config: { hooks: { TaskCompleted: "sh hook.sh" } },
    tasks: [{ id: "first" }, { id: "second", after: ["first"] }],
    play: ({ task }) => [task === "first" ? writeFile("hook.sh", "true") : writeFile("forbidden.txt", "x"), done],
  });
  expect((await team.run()).questions).toMatchObject([{ kind: "waiver", task: "second" }]);
  await team.operate("answer", { question: "q1", text: "OK, that is wrong: take it out." });
  expect(team.view().tasks[1].waivers).toEqual({});
  expect(team.onBranch("forbidden.txt")).toBeUndefined();
});

test("an accepted failure that has been mended may not come back", async () => {
  const team = await scratchTeam({
    files: { "src/old.js": "module.exports = 0;", "tests/old.test.js": specOf("old", "it === 1") },
    config: { limits: { retries: 0 } },
    tasks: [{ id: "mend" }, { id: "break", after: ["mend"] }],
    play: ({ task }) => [writeFile("src/old.js", `module.exports = ${task === "mend" ? 1 : 2};`), done],
  });
  await team.operate("answer", { question: (await team.run()).questions[0].id, text: "accept" });
  expect((await team.resume()).tasks.map(({ status }) => status)).toEqual(["completed", "failed"]);
});

test("a conflict that is resolved by dropping the other side goes back once, and stays on record", async () => {
  const team = await scratchTeam({
    files: { "list.txt": "none\n" },
    tasks: [{ id: "a" }, { id: "b" }],
    async play({ task }, cuesOf) {
      await vi.waitUntil(() => cuesOf("engineer").length >= 2, { timeout: 60_000 });
      return [writeFile("list.txt", `${task}\n`), done];
    },
  });
  const { status, tasks } = await team.run();
  expect(status).toBe("complete");
  expect(tasks.flatMap(({ setbacks }) => setbacks.map(({ title }) => title))).toEqual([
    expect.stringMatching(/conflicts/),
    expect.stringMatching(/dropping one side/),
  ]);
});
