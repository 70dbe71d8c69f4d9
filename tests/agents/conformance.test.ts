import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { acpDriver } from "../../src/agents/acp/index.ts";
import { builtin } from "../../src/agents/builtin/index.ts";
import { claude } from "../../src/agents/claude/index.ts";
import { shell, teamTool, writeFile } from "../../src/testing/index.ts";
import { openMember, timesIn } from "../support/member.ts";

/** `steers`: mail reaches it after any tool, not only a team tool. `moves`: it resumes in another workspace. */
const AGENTS = [
  { agent: "builtin", driver: builtin, steers: true, moves: true },
  { agent: "claude", driver: claude, steers: true, moves: true },
  { agent: "codex", driver: acpDriver("codex"), steers: true, moves: true },
  { agent: "gemini", driver: acpDriver("gemini"), steers: false, moves: true },
  { agent: "opencode", driver: acpDriver("opencode"), steers: true, moves: false },
];

const PATIENCE = { timeout: 15_000, interval: 20 };
const commandLines = () => execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" });

// The steps share one conversation and its process, and so run in order.
describe.each(AGENTS)("$agent, against a scripted model", ({ agent, driver, steers, moves }) => {
  let member = null;
  beforeEach(async (context) => {
    if (member) return;
    member = await openMember(context, agent, driver);
    await member.start();
  });
  afterAll(() => member?.dispose());

  const inWorkspace = (name) => path.join(member.cwd, name);
  const appears = (name) => vi.waitUntil(() => fs.existsSync(inWorkspace(name)), PATIENCE);
  /** A command that runs until the test writes `<name>.go`. */
  const held = (name) => ({ calls: [shell(`touch ${name}.on; until test -e ${name}.go; do sleep 0.05; done`)] });

  test("starts with its role and brief", async () => {
    expect(member.model.requests).toEqual([]);
    const { end, requests, activities } = await member.turn(["Ready."]);
    expect(end).toEqual({ kind: "ended" });
    expect(requests).toMatchObject([{ member: "ada", task: "t1" }]);
    expect(member.seat.player.model).toContain(requests[0].model);
    expect(activities.map(({ text }) => text ?? "").join("")).toContain("Ready.");
    expect(commandLines()).not.toContain(member.token);
  });

  test("edits a file, and writes nothing outside its sandbox", async () => {
    const outside = path.join(member.root, "outside.txt");
    const command = `echo bight > shell.txt; echo no > ${outside}`;
    const { end, asked, activities } = await member.turn([
      { calls: [writeFile(inWorkspace("knot.txt"), "bowline\n")] },
      { calls: [shell(command)] },
    ]);
    expect(end).toEqual({ kind: "ended" });
    expect(fs.readFileSync(inWorkspace("knot.txt"), "utf8")).toBe("bowline\n");
    expect(fs.readFileSync(inWorkspace("shell.txt"), "utf8")).toBe("bight\n");
    expect(fs.existsSync(outside)).toBe(false);
    expect(asked).toMatchObject([{ writes: [inWorkspace("knot.txt")] }, { tool: "Bash", command }]);
    const ids = (kind) => activities.filter((activity) => activity.kind === kind).map(({ id }) => id);
    expect(ids("tool-started")).toHaveLength(2);
    expect(ids("tool-ended")).toEqual(ids("tool-started"));
  });

  test("calls a team tool without asking", async () => {
    const { requests, asked } = await member.turn([{ calls: [teamTool("note", { text: "hitch" })] }]);
    expect(member.notes).toEqual(["hitch"]);
    expect(requests[1].news).toContain("Noted hitch.");
    expect(asked).toEqual([]);
  });

  test("gets a long message whole in a team tool's result", async () => {
    const { requests } = await member.turn([
      () => {
        member.mail.push(Array.from({ length: 5000 }, (_, line) => `strand ${line} of rope`).join("\n"));
        return { calls: [teamTool("note", { text: "long" })], usage: { input: 9000, output: 1 } };
      },
    ]);
    expect(timesIn(requests[1], " of rope")).toBe(5000);
  });

  test("gets a message in mid-turn, once", async () => {
    const turn = member.turn([held("mail"), { calls: [teamTool("note", { text: "next" })] }]);
    await appears("mail.on");
    member.send("Use the red rope.");
    // An agent that is handed the message at once needs a moment to store it.
    await new Promise((resolve) => setTimeout(resolve, 300));
    fs.writeFileSync(inWorkspace("mail.go"), "");
    const { end, requests } = await turn;
    expect(end).toEqual({ kind: "ended" });
    expect(requests.map((request) => timesIn(request, "Use the red rope."))).toEqual([0, steers ? 1 : 0, 1]);
  });

  test("gets each message once and in order when they race the ends of turns", async () => {
    const sent = [];
    const send = () => {
      sent.push(`<message ${sent.length}>`);
      member.send(sent.at(-1));
    };
    const sender = setInterval(send, 40);
    const next = (script) => member.turn(script, { news: member.mail.splice(0).join("\n") });
    for (let round = 0; round < 4; round++) await next([{ calls: [shell(`touch race${round}`)] }]);
    clearInterval(sender);
    send();
    const { messages } = (await next([])).requests.at(-1);
    expect(messages.flatMap(({ text }) => text.match(/<message \d+>/g) ?? [])).toEqual(sent);
  });

  test("is told why an edit was refused, within the turn", async () => {
    const { end, requests } = await member.turn([{ calls: [writeFile(inWorkspace("theirs.txt"), "no\n")] }], {
      permit() {
        member.send("Sent during the refusal.");
        return { allowed: false, reason: "That file belongs to bo." };
      },
    });
    expect(end).toEqual({ kind: "ended" });
    expect(fs.existsSync(inWorkspace("theirs.txt"))).toBe(false);
    expect(timesIn(requests.at(-1), "That file belongs to bo.")).toBe(1);
    expect(timesIn(requests.at(-1), "Sent during the refusal.") + member.mail.splice(0).length).toBe(1);
  });

  test("reports the tokens of every call", async () => {
    const { activities } = await member.turn([
      { calls: [teamTool("note", { text: "count" })], usage: { input: 20_000, output: 30 } },
      { text: "Counted.", usage: { input: 21_000, output: 4 } },
    ]);
    const usage = activities.filter(({ kind }) => kind === "usage");
    expect(usage.reduce((sum, { tokens = 0 }) => sum + tokens, 0)).toBe(41_034);
    expect(usage.map(({ usd }) => usd)).not.toContain(0);
  });

  test("is interrupted in a tool, loses no message, and goes on", async () => {
    const interrupt = new AbortController();
    const turn = member.turn([held("stop")], { signal: interrupt.signal });
    await appears("stop.on");
    member.send("Sent before the interrupt.");
    await new Promise((resolve) => setTimeout(resolve, 300));
    interrupt.abort();
    expect((await turn).end).toEqual({ kind: "interrupted" });
    fs.writeFileSync(inWorkspace("stop.go"), "");
    const { end, requests } = await member.turn([], { news: member.mail.splice(0).join("\n") });
    expect(end).toEqual({ kind: "ended" });
    expect(timesIn(requests.at(-1), "Sent before the interrupt.")).toBe(1);
  });

  test("is interrupted in a model call, and loses no message", async () => {
    const interrupt = new AbortController();
    const hang = () => new Promise(() => interrupt.abort());
    const script = [{ calls: [teamTool("note", { text: "first" })] }, hang];
    const cut = await member.turn(script, { signal: interrupt.signal, news: "Sent before the hang." });
    expect(cut.end).toEqual({ kind: "interrupted" });
    expect(timesIn((await member.turn([])).requests.at(-1), "Sent before the hang.")).toBe(1);
  });

  test("is interrupted while it waits for permission, and can ask again", async () => {
    const interrupt = new AbortController();
    const edit = [{ calls: [writeFile(inWorkspace("asked.txt"), "yes\n")] }];
    const cut = await member.turn(edit, {
      signal: interrupt.signal,
      permit: () => new Promise(() => interrupt.abort()),
    });
    expect(cut.end).toEqual({ kind: "interrupted" });
    expect(fs.existsSync(inWorkspace("asked.txt"))).toBe(false);
    await member.turn(edit);
    expect(fs.existsSync(inWorkspace("asked.txt"))).toBe(true);
  });

  test("pauses at a rate limit, and loses no message", async () => {
    const message = "Rate limit reached. Please retry in 120s.";
    const limit = { fault: { status: 429, retryAfter: 120, message } };
    const limited = await member.turn(Array(12).fill(limit), { news: "Sent into the limit." });
    expect(limited.end.kind).toBe("rate-limited");
    // Codex keeps a Retry-After header to itself.
    if (agent !== "codex") expect(limited.end.retryInMs / 1000).toBeCloseTo(120, -2);
    const { end, requests } = await member.turn([]);
    expect(end).toEqual({ kind: "ended" });
    expect(timesIn(requests.at(-1), "Sent into the limit.")).toBe(1);
  });

  test("resumes its conversation after SIGKILL", async () => {
    const turn = member.turn([held("kill")]);
    await appears("kill.on");
    member.launched.at(-1).child.kill("SIGKILL");
    // The built-in agent has no process of its own: only its command died.
    expect((await turn).end.kind).toBe(agent === "builtin" ? "ended" : "crashed");
    await member.session.close(0);
    await member.start();
    const { end, requests } = await member.turn([{ calls: [teamTool("note", { text: "again" })] }]);
    expect(end).toEqual({ kind: "ended" });
    expect(requests[0].member).toBe("ada");
    expect(timesIn(requests[0], "Noted hitch.")).toBe(1);
    expect(member.notes.at(-1)).toBe("again");
  });

  test("works in the new place when its workspace has moved", async () => {
    await member.session.close(5000);
    await member.start({ workspace: "moved" });
    const { requests } = await member.turn([{ calls: [shell("touch here")] }]);
    expect(fs.existsSync(inWorkspace("here"))).toBe(true);
    expect(requests[0].task).toBe("t1");
    expect(timesIn(requests[0], "Noted hitch.")).toBe(moves ? 1 : 0);
  });

  test("lets a write finish, shuts down unforced and leaves no process", async () => {
    const sleeper = `sleep ${process.pid}.${AGENTS.findIndex((row) => row.agent === agent)}`;
    const command = `nohup ${sleeper} >/dev/null 2>&1 & touch end.on; sleep 0.5; touch end.done`;
    const turn = member.turn([{ calls: [shell(command)] }]);
    await appears("end.on");
    expect(commandLines()).toContain(sleeper);
    expect(await member.session.close(10_000)).toBe(false);
    await turn;
    expect(fs.existsSync(inWorkspace("end.done"))).toBe(true);
    expect(commandLines()).not.toContain(sleeper);
    expect(commandLines()).not.toContain(member.root);
  });
});
