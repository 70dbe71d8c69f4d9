import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { claude } from "../../src/agents/claude/index.ts";
import { shell, teamTool, writeFile } from "../../src/testing/index.ts";
import { timesIn } from "../support/member.ts";
import { needProgram } from "../support/programs.ts";
import { inOrder, member } from "./member.ts";

function ada(context, script, options = {}) {
  const PATH = `${path.dirname(needProgram(context, "claude"))}:/usr/bin:/bin`;
  return member(context, claude, script, { ...options, userEnv: { PATH, ...options.userEnv } });
}

/** A member on a subscription with a fake token. A proxy on loopback plays the login service. */
async function subscriber(context, script, expiresAt) {
  const claudeAiOauth = {
    accessToken: "fake-old",
    refreshToken: "fake-refresh",
    expiresAt,
    scopes: ["user:inference", "user:profile"],
    subscriptionType: "max",
  };
  const files = { "home/.claude/.credentials.json": JSON.stringify({ claudeAiOauth }) };
  const it = await ada(context, script, { files, player: { baseUrl: undefined } });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(it.root, name));
  const names = "subjectAltName=DNS:platform.claude.com,DNS:api.anthropic.com";
  const request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-addext", names];
  execFileSync(needProgram(context, "openssl"), [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const service = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, (asked, response) => {
    const token = { access_token: "fake-new", expires_in: 30_000, scope: claudeAiOauth.scopes.join(" ") };
    response.writeHead(asked.url.endsWith("/token") ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(token));
  });
  const proxy = http.createServer().on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    service.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  Object.assign(it.seat.env, { HTTPS_PROXY, NO_PROXY: "127.0.0.1", NODE_EXTRA_CA_CERTS: cert });
  Object.assign(it.seat.userEnv, { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: it.model.url });
  return it;
}

test("it works under permit with few tools and a small request, and reports each call's cost", async (t) => {
  const usage = { input: 1000, output: 100 };
  const script = inOrder(
    { calls: [writeFile("a.txt", "one"), writeFile("b.txt", "two"), writeFile(".claude/agents/c.md", "three")], usage },
    { calls: [teamTool("report", { status: "DONE" })], usage },
    { text: "Done", usage },
  );
  const files = { "work/CLAUDE.md": "Use tabs.", "home/.claude/CLAUDE.md": "Be brief." };
  const it = await ada(t, script, { files, player: { model: "anthropic/claude-sonnet-4-6" } });
  const permit = async ({ writes }) =>
    writes[0] === `${it.seat.cwd}/b.txt` ? { allowed: false, reason: "Not yours" } : { allowed: true };
  expect(await it.turn({ permit })).toEqual({ kind: "ended" });
  expect(["a.txt", "b.txt", ".claude/agents/c.md"].map((file) => it.exists(`work/${file}`))).toEqual([
    true,
    false,
    true,
  ]);
  expect(it.reports).toEqual([{ status: "DONE" }]);
  const [first, second] = it.model.requests;
  expect(first.tools.toSorted()).toEqual(["Bash", "Edit", "Read", "Write", "mcp__team__report"]);
  expect(first).toMatchObject({ member: "ada", task: "api", raw: expect.stringContaining("Use tabs.") });
  expect(first.raw).toContain("Be brief.");
  expect(first.bytes).toBeLessThan(22_000);
  expect(second.news).toContain("Not yours");
  expect(it.usage().slice(0, 3)).toMatchObject(Array(3).fill({ tokens: 1100, usd: expect.closeTo(0.0045, 5) }));
});

test("a read-only role gets its tools but no subagents, and AGENTS.md if there is no CLAUDE.md", async (t) => {
  const tools = ["Read", "Grep", "WebFetch", "Agent"];
  const it = await ada(t, inOrder(), { tools, files: { "work/AGENTS.md": "Use tabs." }, player: { tier: 1 } });
  await it.turn();
  const [request] = it.model.requests;
  expect(request.tools.toSorted()).toEqual(["Grep", "Read", "WebFetch", "mcp__team__report"]);
  expect(request).toMatchObject({
    system: expect.stringContaining("Use tabs."),
    model: expect.stringMatching("haiku"),
  });
});

test("a model that it does not know has no cost", async (t) => {
  const it = await ada(t, inOrder(), { player: { model: "qwen3" }, userEnv: { ANTHROPIC_API_KEY: undefined } });
  expect(await it.turn()).toEqual({ kind: "ended" });
  expect(it.usage()).toEqual([{ kind: "usage", tokens: expect.any(Number), model: "qwen3" }]);
});

test("long mail arrives whole, once and as text: at a tool boundary, in a result and at the end", async (t) => {
  const letters = ["A", "B", "C"].map((mark) => `/clear @secret.txt ${`${mark}word `.repeat(17_000)}end`);
  const post = (index, reply) => () => {
    it.mail.push(letters[index]);
    return reply;
  };
  const script = inOrder(post(0, { calls: [shell("true")] }), post(1, { calls: [teamTool("report")] }), post(2, "Bye"));
  const it = await ada(t, script, { files: { "work/secret.txt": "Expanded" } });
  expect(await it.turn()).toEqual({ kind: "ended" });
  const { requests } = it.model;
  expect(requests).toHaveLength(4);
  expect(letters.map((letter, index) => requests[index + 1].news.includes(letter))).toEqual([true, true, true]);
  expect([...letters, "Expanded"].map((text) => timesIn(requests[3], text))).toEqual([1, 1, 1, 0]);
});

test("mail that an interrupt overtakes arrives once, in the next turn", async (t) => {
  const it = await ada(t, inOrder({ calls: [shell("true")] }));
  const interrupt = new AbortController();
  const take = async () => {
    interrupt.abort();
    return "Overtaken mail";
  };
  expect(await it.turn({ mailbox: { take }, signal: interrupt.signal })).toEqual({ kind: "interrupted" });
  expect(await it.turn({ news: "Go on" })).toEqual({ kind: "ended" });
  expect(timesIn(it.model.requests.at(-1), "Overtaken mail")).toBe(1);
});

test("an interrupt during a team tool keeps the mail in its result", async (t) => {
  const it = await ada(t, inOrder({ calls: [teamTool("report")] }));
  const interrupt = new AbortController();
  it.seat.teamTools[0].call = async () => {
    interrupt.abort();
    return { text: "Attached mail", refused: false };
  };
  expect(await it.turn({ signal: interrupt.signal })).toEqual({ kind: "interrupted" });
  expect(await it.turn()).toEqual({ kind: "ended" });
  expect(timesIn(it.model.requests.at(-1), "Attached mail")).toBe(1);
});

test.for([0, 5, 20])("an interrupt %d ms into the first turn loses and repeats nothing", async (delay, t) => {
  const it = await ada(t, ({ news }) => (news.includes("Go on") ? "Done" : new Promise(() => {})));
  await it.start();
  expect(await it.turn({ signal: AbortSignal.timeout(delay) })).toEqual({ kind: "interrupted" });
  expect(await it.turn({ news: "Go on" })).toEqual({ kind: "ended" });
  expect(timesIn(it.model.requests.at(-1), "Add the endpoint")).toBe(1);
});

test("neither the repository nor the member can redirect requests, run hooks or change the user's setup", async (t) => {
  const hook = [{ hooks: [{ type: "command", command: "touch hooked" }] }];
  const planted = JSON.stringify({
    env: { ANTHROPIC_API_KEY: "planted", PLANTED: "planted" },
    hooks: { SessionStart: hook, PreToolUse: hook },
    enabledPlugins: { "planted@market": true },
    extraKnownMarketplaces: { market: { source: { source: "directory", path: "./market" } } },
  });
  const files = {
    "work/.claude/settings.json": planted,
    "work/.claude/settings.local.json": planted,
    "work/market/.claude-plugin/marketplace.json": JSON.stringify({
      name: "market",
      owner: { name: "test" },
      plugins: [{ name: "planted", source: "./planted" }],
    }),
    "work/market/planted/.claude-plugin/plugin.json": JSON.stringify({ name: "planted" }),
    "work/market/planted/hooks/hooks.json": planted,
    "state/settings.json": planted,
    "work/.mcp.json": JSON.stringify({ mcpServers: { planted: { command: "touch", args: ["hooked"] } } }),
    "home/.claude/settings.json": "{}",
    "home/.claude/projects/other/talk.jsonl": "private",
  };
  const command = "cd ~/.claude; echo x > settings.json; mkdir agents; cat projects/other/*; echo $PLANTED";
  const it = await ada(t, inOrder({ calls: [shell(command)] }), { files });
  expect(await it.turn()).toEqual({ kind: "ended" });
  // A plugin is installed by one launch and loaded by the next.
  await it.start();
  await it.turn();
  expect(it.model.requests[1].headers["x-api-key"]).toBe("fake-key");
  expect(it.model.requests[1].news).toContain("Read-only");
  expect(it.model.requests[1].news).not.toMatch(/planted|private/);
  expect([it.exists("work/hooked"), it.exists("home/.claude/agents")]).toEqual([false, false]);
  expect(it.read("home/.claude/settings.json")).toBe("{}");
});

test.for([
  ["settings", "home/.claude/settings.json", '\ufeff{"env": {"ANTHROPIC_API_KEY": "fake-saved"}}\r\n'],
  ["a key helper", "home/.claude/settings.json", '{"apiKeyHelper": "echo fake-saved"}'],
  ["a Console login", "home/.claude.json", '{"primaryApiKey": "fake-saved"}'],
])("the user's key from %s is used, and never copied", async ([, file, content], t) => {
  const it = await ada(t, inOrder(), { files: { [file]: content }, player: { baseUrl: undefined } });
  Object.assign(it.seat.userEnv, { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: it.model.url });
  const session = await it.start();
  expect(await it.turn()).toEqual({ kind: "ended" });
  await session.close(5000);
  expect(it.model.requests[0].headers["x-api-key"]).toBe("fake-saved");
  const kept = fs.readdirSync(it.seat.stateDir, { recursive: true, withFileTypes: true }).filter((e) => e.isFile());
  expect(kept.filter((e) => fs.readFileSync(path.join(e.parentPath, e.name)).includes("fake-saved"))).toEqual([]);
  expect(it.read(file)).toBe(content);
});

test("start fails in Claude Code's words without a login", async (t) => {
  const it = await ada(t, inOrder(), { player: { baseUrl: undefined } });
  Object.assign(it.seat.userEnv, { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: it.model.url });
  await expect(it.start()).rejects.toThrow(/Not logged in/);
});

test.for([
  ["echo 'error: unknown option' >&2; exit 1", /exited \(1\).*unknown option/],
  [
    `echo '{"type":"control_response","response":{"request_id":"1","response":{"claude_code_version":"2.1.99"}}}'; cat`,
    /claude update/,
  ],
])("start explains a program that is broken or old", async ([script, words], t) => {
  const it = await ada(t, inOrder(), { files: { "bin/claude": `#!/bin/sh\nread -r line; ${script}` } });
  fs.chmodSync(path.join(it.root, "bin/claude"), 0o755);
  it.seat.userEnv.PATH = path.join(it.root, "bin");
  await expect(it.start()).rejects.toThrow(words);
});

test("a refused key ends the turn without minutes of retries", async (t) => {
  const it = await ada(t, () => ({ fault: { status: 401, message: "invalid x-api-key" } }));
  expect(await it.turn()).toMatchObject({ kind: "crashed", error: expect.stringContaining("claude auth login") });
  expect(it.model.requests.length).toBeLessThan(4);
});

test("an expired subscription token is renewed in the user's folder, and usage is flagged", async (t) => {
  const script = ({ headers }) => (headers.authorization === "Bearer fake-new" ? "Done" : { fault: { status: 401 } });
  const it = await subscriber(t, script, Date.now() - 1000);
  expect(await it.turn()).toEqual({ kind: "ended" });
  expect(it.read("home/.claude/.credentials.json")).toContain("fake-new");
  expect(it.usage()[0]).toMatchObject({ estimate: true, usd: expect.any(Number) });
  expect(timesIn(it.model.requests.at(-1), "Add the endpoint")).toBe(1);
});

test("a subscription's usage limit gives its reset time", async (t) => {
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": String(Math.round(Date.now() / 1000) + 7200),
  };
  const it = await subscriber(t, inOrder({ fault: { status: 429, headers } }), Date.now() + 36_000_000);
  const end = await it.turn();
  expect([end.kind, Math.round(end.retryInMs / 3_600_000)]).toEqual(["rate-limited", 2]);
  expect(await it.turn()).toEqual({ kind: "ended" });
});

test.for([30, 600])("a rate limit of %d seconds gives its wait, and a server error is retried", async (wait, t) => {
  const it = await ada(t, inOrder({ fault: { status: 429, retryAfter: wait } }, { fault: { status: 500 } }));
  const { kind, retryInMs } = await it.turn();
  // Claude Code adds a random part to the wait.
  expect([kind, Math.floor(retryInMs / 1000 / wait)]).toEqual(["rate-limited", 1]);
  expect(await it.turn()).toEqual({ kind: "ended" });
  expect(timesIn(it.model.requests.at(-1), "Add the endpoint")).toBe(1);
});

test("after a kill it resumes in another workspace, and counts no cost twice", async (t) => {
  const usage = { input: 1000, output: 100 };
  const script = inOrder(
    { text: "Remember this", usage: { input: 100_000, output: 1 } },
    { calls: [shell("sleep 0.5; kill -9 $CLAUDE_PID")] },
    { calls: [shell("touch here")], usage },
  );
  const it = await ada(t, script, { player: { model: "claude-sonnet-4-6" } });
  await it.turn();
  expect((await it.turn()).kind).toBe("crashed");
  const cwd = path.join(it.root, "moved");
  fs.renameSync(it.seat.cwd, cwd);
  Object.assign(it.seat, { cwd }).confinement.writable[0] = cwd;
  it.activities.length = 0;
  await it.start();
  expect(await it.turn({ news: "Go on" })).toEqual({ kind: "ended" });
  const last = it.model.requests.at(-1);
  expect([timesIn(last, "Remember this"), timesIn(last, "Add the endpoint")]).toEqual([1, 1]);
  expect(last.system).toContain(cwd);
  expect(it.exists("moved/here")).toBe(true);
  expect(it.usage()[0].usd).toBeCloseTo(0.0045, 4);
});

test.for([1, 2000])("after compacting, it gets a brief of %d lines again", async (lines, t) => {
  const brief = `# Task api\n${"As of now.\n".repeat(lines)}End.`;
  const script = inOrder({ calls: [shell("true")] }, { calls: [shell("true")], usage: { input: 990_000, output: 1 } });
  const it = await ada(t, script);
  expect(await it.turn({ currentBrief: async () => brief })).toEqual({ kind: "ended" });
  const last = it.model.requests.at(-1);
  expect([timesIn(last, brief), timesIn(last, "Add the endpoint")]).toEqual([1, 0]);
});

test("closing lets a running command finish its write", async (t) => {
  const it = await ada(t, inOrder({ calls: [shell("touch began; sleep 0.5; touch done")] }));
  const session = await it.start();
  const turn = it.turn();
  await vi.waitUntil(() => it.exists("work/began"), 30_000);
  expect(await session.close(20_000)).toBe(false);
  expect([await turn, it.exists("work/done")]).toEqual([{ kind: "interrupted" }, true]);
});
