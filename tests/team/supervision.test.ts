import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { Conductor } from "../../src/conductor/conductor.ts";
import { Watchdog } from "../../src/conductor/watchdog.ts";
import { initialState } from "../../src/core/state.ts";
import { agentEnvironment, scriptedPlayer } from "../support/agents.ts";
import { planOf } from "../support/plan.ts";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { simulatedClock } from "../support/simulated-clock.ts";
import { done, scratchTeam, shell, teamTool, writeFile } from "../support/team.ts";

const NO_CHECKS = { checks: { test: "true" } };
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });
const processesWith = (word) =>
  execFileSync("ps", ["-eo", "args"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.startsWith(`sleep ${word}`));
const exec = (script) => ["--name", "scratch", "--preset", "scratch", "--yes", "--json", "--agent", `exec:${script}`];

test("five members that are idle for a simulated hour cost no model call", async () => {
  const clock = simulatedClock();
  const members = ["a", "b", "c", "d", "e"].map((name) => ({ name, role: "engineer" }));
  const conductor = new Conductor(
    initialState(planOf([{ id: "gate", role: undefined, ask: "decision" }], { members }), {}, 0),
    () => {},
    clock,
  );
  new Watchdog(conductor);
  let turns = 0;
  conductor.post({ type: "formTeam" });
  conductor.start(async (job) => {
    turns += Number(job.kind === "turn");
    return { turn: { kind: "ended" }, check: { ending: "passed", output: "", ms: 1 }, publish: { at: job.to } }[
      job.kind
    ];
  });
  conductor.post({ type: "sendMessage", to: "*", text: "Stand by.", by: { name: "user" } });
  await clock.advance(1000);
  expect(turns).toBe(5);
  await clock.advance(3_600_000);
  expect(turns).toBe(5);
});

test("a silent member gets a status check, then escalates with its last progress; a long tool call is no silence", async () => {
  const team = await scratchTeam({
    config: { ...NO_CHECKS, limits: { stall: 1, shutdownGrace: 1 } },
    tasks: [{ id: "slow" }, { id: "silent" }],
    async play({ member, n }) {
      if (member === "slow") return [shell("sleep 3"), done];
      if (n > 1) return new Promise(() => {});
      await team.operate("send_message", { to: "silent", text: "Go on." });
      return [shell("echo half-way")];
    },
  });
  const view = await team.run();
  expect(view.tasks.map(({ status }) => status)).toEqual(["completed", "in_progress"]);
  expect(view.members.map(({ status }) => status)).toEqual(["stopped", "stalled"]);
  expect(view.questions[0].text).toMatch(/silent, on task silent, stalled.*echo half-way/s);
});

test("a member that ignores shutdown is forced and named, and leaves no process", async (context) => {
  needProgram(context, "bwrap");
  const mark = `901.${process.pid}`;
  const team = await scratchTeam({
    config: { ...NO_CHECKS, limits: { shutdownGrace: 1 } },
    tasks: [{ id: "stubborn" }],
  });
  const run = team.cli("run", "Go.", ...exec(`trap '' TERM; echo x > half.txt; setsid sleep ${mark} & sleep ${mark}`));
  await until(() => processesWith(mark).length === 2);
  expect((await team.cli("stop", "scratch")).code).toBe(0);
  expect(processesWith(mark)).toEqual([]);
  expect(await run).toMatchObject({
    code: 130,
    json: { status: "stopped" },
    stderr: expect.stringMatching(/forced: stubborn/),
  });
});

test("at its budget the team pauses within the calls in flight, and raising it resumes", async () => {
  let calls = 0;
  const team = await scratchTeam({
    env: { ANTHROPIC_API_KEY: "fake-key" },
    config: NO_CHECKS,
    tasks: [{ id: "a" }],
    async play() {
      if (++calls >= 8) return [done];
      await team.operate("send_message", { to: "a", text: "More." });
      return { calls: [shell("true")], usage: { input: 0, output: 40_000 } };
    },
  });
  const paused = await team.run({ model: "anthropic/claude-sonnet-5-6", budget: 1 });
  expect(paused).toMatchObject({ status: "waiting", questions: [{ kind: "limit" }] });
  expect(paused.spend.usd).toBeLessThan(1 + paused.spend.usd / calls + 0.01);
  expect(calls).toBeLessThan(5);
  expect((await team.cli("resume", "scratch", "--budget", "50")).code).toBe(0);
});

test("a usage limit is announced with its end, waited out, and uses no retry", async () => {
  const said = path.join(scratchFolder(), "said");
  const team = await scratchTeam({
    config: NO_CHECKS,
    tasks: [{ id: "a" }],
    play: ({ n }) => (n <= 2 ? { fault: { status: 429, retryAfter: 1 } } : [done]),
  });
  team.put({
    [path.join(team.env.HOME, ".config/ropeteam/config.yaml")]: `notify: echo "$ROPETEAM_MESSAGE" >> ${said}`,
  });
  const { code, stderr, json } = await team.cli("run", "Go.", "--preset", "scratch", "--json", ...team.flags);
  expect(code).toBe(0);
  expect(stderr).toMatch(/builtin +is rate-limited, and goes on at/);
  expect(json.tasks[0]).toMatchObject({ attempts: 1, setbacks: [] });
  expect(fs.readFileSync(said, "utf8")).toMatch(/rate-limited.*complete/s);
});

test("a permission request reaches the user's inbox while other work goes on", async () => {
  const team = await scratchTeam({
    config: { ...NO_CHECKS, askBefore: ["touch *"] },
    tasks: [{ id: "asks" }, { id: "other" }],
    play: ({ member }) =>
      member === "asks" ? [shell("true && touch denied.txt"), shell("touch allowed.txt"), done] : [done],
  });
  const running = team.run({}, { wait: true });
  for (const [id, text] of [
    ["q1", "No."],
    ["q2", "allow"],
  ]) {
    await until(
      () => team.cues.length > 1 && team.view().questions[0]?.id === id && team.view().tasks[1].status === "completed",
    );
    await team.operate("answer", { question: id, text });
  }
  expect((await running).tasks[0].files).toEqual(["allowed.txt"]);
  expect(team.cuesOf("asks")[0].results).toContain("The user did not allow it. No.");
});

test("without a terminal, a permission request ends the run with 3 instead of hanging", async () => {
  const team = await scratchTeam({
    config: { ...NO_CHECKS, askBefore: ["touch *"] },
    tasks: [{ id: "a" }],
    play: () => [shell("touch a.txt"), done],
  });
  const { code, json } = await team.cli("run", "Go.", "--preset", "scratch", "--json", ...team.flags);
  expect(code).toBe(3);
  await team.cli("answer", "scratch", json.questions[0].id, "allow");
  expect((await team.cli("resume")).code).toBe(0);
  expect(team.onBranch("a.txt")).toBe("");
});

test("without a terminal, the run does not exit before its slowest member has landed", async () => {
  const team = await scratchTeam({
    config: NO_CHECKS,
    tasks: [{ id: "quick" }, { id: "slow" }],
    play: ({ task }) => [shell(task === "slow" ? "sleep 2; touch slow.txt" : "true"), done],
  });
  expect((await team.cli("run", "Go.", "--preset", "scratch", ...team.flags)).code).toBe(0);
  expect(team.onBranch("slow.txt")).toBe("");
});

test("a detached team waits for its answer, takes new tasks, and has one conductor", async () => {
  const team = await scratchTeam({
    config: NO_CHECKS,
    tasks: [{ id: "gate", role: undefined, member: undefined, ask: "decision" }],
    play: ({ task }) => [writeFile(`${task}.txt`, "x"), done],
  });
  expect((await team.cli("run", "Go.", "--preset", "scratch", "--detach", ...team.flags)).code).toBe(0);
  try {
    await until(() => team.view().status === "waiting");
    expect(await team.cli("resume", "scratch")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Another process"),
    });
    await team.cli("add", "scratch", "Write more.", "--id", "more", "--after", "gate");
    await team.cli("answer", "scratch", "q1", "Go", "ahead.");
    await until(() => team.view().status === "complete");
    expect(team.onBranch("more.txt")).toBe("x");
  } finally {
    await team.cli("stop", "scratch");
  }
});

test("an agent that cannot start is reported in its own words", async () => {
  const team = await scratchTeam({ config: NO_CHECKS, tasks: [{ id: "a" }, { id: "b" }] });
  const view = await team.run({
    agent: "acp:echo 'Please log in first.' >&2; exit 1",
    model: undefined,
    baseUrl: undefined,
    maxAgents: 1,
  });
  expect(view.questions).toMatchObject([{ kind: "startup", text: expect.stringContaining("Please log in first.") }]);
  expect(view.members.map(({ status }) => status)).toEqual(["dead", "not started"]);
});

test("a person takes a seat, works in its workspace and reports", async () => {
  const team = await scratchTeam({ config: NO_CHECKS, tasks: [{ id: "a" }] });
  await team.create({ agent: "seat" });
  const running = team.resume();
  const { workspace, text } = (await team.cli("seat", "scratch", "--json")).json;
  fs.writeFileSync(path.join(workspace, "a.txt"), "by hand");
  await promisify(execFile)(/Call one with: '([^']+)'/.exec(text)[1], [
    "report",
    '{"status":"DONE","summary":"Typed it."}',
  ]);
  expect((await running).status).toBe("complete");
  expect(team.onBranch("a.txt")).toBe("by hand");
});

test("three vendors work and talk in one team", async (context) => {
  needProgram(context, "bwrap");
  const agents = ["claude", "codex", "gemini"];
  const home = scratchFolder();
  const team = await scratchTeam({
    env: agentEnvironment(context, agents, home),
    config: NO_CHECKS,
    play({ member, news }) {
      const next = agents[agents.indexOf(member) + 1];
      const pass = next ? [teamTool("send_message", { to: next, text: `Baton from ${member}` })] : [];
      return [writeFile(`${member}.txt`, /Baton from \w+/.exec(news)?.[0] ?? "First"), ...pass, done];
    },
  });
  const players = agents.map((agent) => scriptedPlayer(agent, team.model.url));
  const roles = Object.fromEntries(players.map(({ agent, model }) => [`by-${agent}`, { agent, model }]));
  team.put({ [path.join(home, ".config/ropeteam/config.yaml")]: JSON.stringify({ roles }) });
  const tasks = agents.map((id, index) => ({
    id,
    member: id,
    role: `by-${id}`,
    do: "Pass the baton.",
    after: agents.slice(0, index),
  }));
  team.commit({
    ".ropeteam/presets/scratch.yaml": JSON.stringify({ tasks }),
    ...Object.fromEntries(agents.map((id) => [`.claude/agents/by-${id}.md`, "You run a relay.\n"])),
  });
  const view = await team.run({ agent: "claude", model: undefined, baseUrl: `${team.model.url}/v1` });
  expect(view.tasks.map(({ agent, status }) => [agent, status])).toEqual(agents.map((agent) => [agent, "completed"]));
  expect(view.members.map(({ cost }) => cost)).toEqual(
    [/^\$[\d.]+$/, /estimate/, /estimate/].map((cost) => expect.stringMatching(cost)),
  );
  expect(team.onBranch("gemini.txt")).toContain("Baton from codex");
});

test("a command that prints nothing but changes files is not stalled", async (context) => {
  needProgram(context, "bwrap");
  const team = await scratchTeam({ config: { ...NO_CHECKS, limits: { stall: 2 } }, tasks: [{ id: "quiet" }] });
  const script = `for n in $(seq 30); do echo $n > count.txt; sleep 0.2; done; ropeteam tool report '{"status":"DONE","summary":"Counted."}'`;
  expect((await team.cli("run", "Go.", ...exec(script))).code).toBe(0);
});
