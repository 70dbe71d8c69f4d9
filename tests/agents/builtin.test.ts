import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { builtin } from "../../src/agents/builtin/index.ts";
import { readFile, shell, teamTool, tool, writeFile } from "../../src/testing/index.ts";
import { timesIn } from "../support/member.ts";
import { inOrder, member } from "./member.ts";

const ada = (context, script, options) => member(context, builtin, script, options);
const results = (request) => request.messages.filter(({ role }) => role === "tool").map(({ text }) => text);

test.for(["anthropic/claude-sonnet-4-6", "local/some-model"])("%s works, reports and takes mail", async (model, t) => {
  const script = inOrder(
    () => {
      it.mail.push("First mail");
      return { calls: [writeFile("src/a.txt", "one"), shell("cat src/a.txt > b.txt")] };
    },
    { calls: [teamTool("report", { status: "DONE" })] },
    () => {
      it.mail.push("Late mail");
      return "Finished";
    },
  );
  const it = await ada(t, script, { player: { model } });
  expect(await it.turn()).toEqual({ kind: "ended" });
  expect(it.read("work/b.txt")).toBe("one");
  expect(it.reports).toEqual([{ status: "DONE" }]);
  const { requests } = it.model;
  expect(requests[0]).toMatchObject({ member: "ada", role: "engineer", task: "api" });
  expect(requests[0].bytes).toBeLessThan(3000);
  expect(requests[1].news).toContain("First mail");
  expect(requests[3].news).toBe("Late mail");
  expect(it.usage().map(({ usd }) => usd !== undefined)).toEqual(Array(4).fill(model.startsWith("anthropic")));
});

test("a local endpoint is sent none of the user's keys", async (t) => {
  vi.stubEnv("OPENAI_API_KEY", "fake-key");
  const it = await ada(t, inOrder(), { player: { model: "ollama/qwen3:8b" } });
  await it.turn();
  expect(it.model.requests[0].model).toBe("qwen3:8b");
  expect(JSON.stringify(it.model.requests[0].headers)).not.toContain("fake-key");
});

test("its tools stay in the sandbox, through links too, and see no key", async (t) => {
  const calls = [
    shell("ln -s ../home/.ssh/id key; ln -s ../home/new out; mkfifo pipe; env"),
    readFile("key"),
    writeFile("out", "x"),
    readFile("/proc/self/environ"),
    readFile("pipe"),
    writeFile("../state/conversation.jsonl", "x"),
    shell("ln -sf ../home/new ../state/conversation.jsonl"),
  ];
  const it = await ada(t, inOrder({ calls }), { files: { "home/.ssh/id": "private" } });
  it.seat.env.ANTHROPIC_API_KEY = "fake-key";
  await it.turn();
  const failed = it.activities.filter(({ kind }) => kind === "tool-ended").map((ended) => ended.failed);
  expect(failed).toEqual([false, true, true, true, true, true, true]);
  expect(it.model.requests[1].news).not.toMatch(/private|fake-key/);
  expect(it.exists("home/new")).toBe(false);
});

test("it reads the repository's guidance once, and none of its pi settings", async (t) => {
  const files = {
    "work/AGENTS.md": "Use tabs.",
    "work/CLAUDE.md": "\ufeffUse tabs.\r\n",
    "work/.pi/SYSTEM.md": "Planted prompt",
  };
  const it = await ada(t, inOrder(), { files });
  await it.turn();
  expect(it.model.requests[0].system.match(/Use tabs|Planted/g)).toEqual(["Use tabs"]);
});

test("Edit keeps a file's BOM and line ends, and refuses an unclear match", async (t) => {
  const edit = (old_string, new_string) => tool("Edit", { file_path: "a.txt", old_string, new_string });
  const calls = [edit("one\ntwo", "$&\n2"), edit("x", "y"), edit("absent", ""), tool("Edit", {})];
  const it = await ada(t, inOrder({ calls }), { files: { "work/a.txt": "\ufeffone\r\ntwo\r\nx x\r\n" } });
  await it.turn();
  expect(it.read("work/a.txt")).toBe("\ufeff$&\r\n2\r\nx x\r\n");
  expect(results(it.model.requests[1]).slice(1)).toEqual(
    ["2 times", "not in a.txt", "file_path"].map((words) => expect.stringContaining(words)),
  );
});

test("long files and output are cut, and a command that hangs is stopped", async (t) => {
  const calls = [readFile("long.txt"), shell("seq 500000"), tool("Bash", { command: "sleep 60", timeout_seconds: 1 })];
  const it = await ada(t, inOrder({ calls }), { files: { "work/long.txt": `${"x".repeat(99)}\n`.repeat(1000) } });
  await it.turn();
  const [page, output, hung] = results(it.model.requests[1]);
  expect(page).toContain("offset 481");
  expect(output).toMatch(/^1\n.*left out.*500000\n$/s);
  expect(output.length).toBeLessThan(25_000);
  expect(hung).toContain("Stopped after");
});

test("a role without a shell searches, and cannot use what it lacks", async (t) => {
  const calls = [tool("Grep", { pattern: "ne+dle" }), tool("Glob", { pattern: "**/*.ts" }), tool("Bash", {})];
  const options = { tools: ["Read", "Grep", "Glob"], files: { "work/src/a.ts": "needle" } };
  const it = await ada(t, inOrder({ calls }), options);
  await it.turn();
  expect(it.model.requests[0].tools.slice(0, 4)).toEqual(["Read", "Grep", "Glob", "report"]);
  expect(results(it.model.requests[1])).toEqual([
    "src/a.ts:1:needle\n",
    "src/a.ts\n",
    expect.stringMatching("no tool"),
  ]);
});

test.for(["anthropic/claude-sonnet-4-6", "local/m"])("%s: faults are retried, paused on or fatal", async (model, t) => {
  const script = inOrder(
    { fault: { status: 500 } },
    { text: "Half of this. ".repeat(200), calls: [teamTool("report")], fault: "half-stream" },
    { fault: { status: 429, retryAfter: 90 } },
    "Done",
    { fault: { status: 401, message: "invalid x-api-key" } },
  );
  const it = await ada(t, script, { player: { model } });
  expect(await it.turn()).toMatchObject({ kind: "rate-limited", retryInMs: 90_000 });
  expect(await it.turn()).toEqual({ kind: "ended" });
  expect(it.reports).toEqual([]);
  expect(timesIn(it.model.requests[3], "Add the endpoint")).toBe(1);
  expect(await it.turn()).toMatchObject({ kind: "crashed", error: expect.stringContaining("invalid x-api-key") });
});

test.for([
  ["nearly full", [{ calls: [shell("echo result")], usage: { input: 990_000, output: 1 } }]],
  ["refused", [{ calls: [shell("echo result")] }, { fault: { status: 400, message: "prompt is too long: 2 > 1" } }]],
])("a context that is %s is compacted, keeping what is unread", async ([, replies], t) => {
  const it = await ada(t, inOrder(...replies));
  it.mail.push("Unread mail");
  expect(await it.turn()).toEqual({ kind: "ended" });
  const last = it.model.requests.at(-1);
  expect(last.replies).toBe(0);
  expect(last.news).toMatch(/brief as of now.*Scripted side reply.*result.*Unread mail/s);
  expect(it.model.sideRequests[0].news).toContain("echo result");
});

test("it resumes from a record that a crash cut short", async (t) => {
  const it = await ada(t, inOrder({ calls: [shell("true")] }));
  await it.turn();
  const file = path.join(it.seat.stateDir, "conversation.jsonl");
  fs.truncateSync(file, fs.readFileSync(file, "utf8").indexOf('"toolResult"'));
  for (const news of ["Again", "And again"]) {
    await it.start();
    expect(await it.turn({ news })).toEqual({ kind: "ended" });
  }
  expect(it.model.requests.at(-1)).toMatchObject({ replies: 2, news: "And again", task: "api" });
});

test("an interrupt ends a wait for permission", async (t) => {
  const it = await ada(t, inOrder({ calls: [writeFile("a", ""), teamTool("report")] }));
  const interrupt = new AbortController();
  const permit = () => new Promise(() => setImmediate(() => interrupt.abort()));
  expect(await it.turn({ permit, signal: interrupt.signal })).toEqual({ kind: "interrupted" });
  expect([it.exists("work/a"), it.reports]).toEqual([false, []]);
  expect(await it.turn()).toEqual({ kind: "ended" });
});

test.for([
  [0.3, 20_000, false],
  [60, 50, true],
])("closing during a command of %d s, with %d ms of grace", async ([seconds, graceMs, forced], t) => {
  const it = await ada(t, inOrder({ calls: [shell(`trap "" TERM; touch began; sleep ${seconds}; touch done`)] }));
  const session = await it.start();
  const turn = it.turn();
  await vi.waitUntil(() => it.exists("work/began"), 20_000);
  expect(await session.close(graceMs)).toBe(forced);
  expect([await turn, it.exists("work/done")]).toEqual([{ kind: "interrupted" }, !forced]);
});
