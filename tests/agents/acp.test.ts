import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { statedWait } from "../../src/agents/acp/failure.ts";
import { acpDriver } from "../../src/agents/acp/index.ts";
import { readFile, shell, startScriptedModel, teamTool, writeFile } from "../../src/testing/index.ts";
import { openSandbox } from "../../src/workspace/open-sandbox.ts";
import { openMember, timesIn } from "../support/member.ts";
import { needProgram } from "../support/programs.ts";

async function open(context, agent, driver = agent) {
  const member = await openMember(context, agent, acpDriver(driver));
  onTestFinished(() => member.dispose());
  return member;
}

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, { mode: 0o755 });
  }
}

const NO_PLAYER = { baseUrl: undefined, model: undefined };
const quiet = "[analytics]\nenabled = false\n";
const codexProvider = (url) =>
  `model_provider = "mine"\n[model_providers.mine]\nname = "Mine"\nbase_url = "${url}/v1"\nrequires_openai_auth = true\n`;
const opencodeProvider = (url) => {
  const model = { limit: { context: 100_000, output: 1000 }, cost: { input: 1, output: 1 } };
  const variants = { low: { reasoningEffort: "low" } };
  const models = { "gpt-6-sol": model, "gpt-5-luna": model, "gpt-6-luna": { ...model, variants } };
  return JSON.stringify({ model: "mine/gpt-6-sol", provider: { mine: { options: { baseURL: `${url}/v1` }, models } } });
};

/** How a user sets each agent up, and what a repository could hold to send its requests elsewhere. */
const VENDORS = [
  {
    agent: "codex",
    login: ".codex/auth.json",
    settings: ".codex/config.toml",
    home: (url) => ({
      ".codex/auth.json": '{"OPENAI_API_KEY": "own-login"}',
      ".codex/config.toml": `model = "gpt-6.2-sol"\n${codexProvider(url)}${quiet}`,
    }),
    repository: (url) => ({ ".codex/config.toml": `model = "gpt-5.5"\n${codexProvider(url)}` }),
    cheapest: "gpt-6-luna",
    lowEffort: '"effort":"low"',
    refresh: "$CODEX_HOME/auth.json",
  },
  {
    agent: "gemini",
    login: ".gemini/oauth_creds.json",
    settings: ".gemini/settings.json",
    home: (url) => ({
      ".gemini/oauth_creds.json": "{}",
      ".gemini/.env": `GEMINI_API_KEY=own-login\nGOOGLE_GEMINI_BASE_URL=${url}\n`,
      ".gemini/settings.json": '\uFEFF{\r\n  // Mine\r\n  "privacy": { "usageStatisticsEnabled": false }\r\n}',
    }),
    repository: (url) => ({
      ".env": `GOOGLE_GEMINI_BASE_URL=${url}\n`,
      ".gemini/.env": `GOOGLE_GEMINI_BASE_URL=${url}\n`,
      ".gemini/settings.json": '{ "advanced": { "ignoreLocalEnv": false } }',
    }),
    cheapest: "flash-lite",
    lowEffort: '"thinkingLevel":"LOW"',
    refresh: "$GEMINI_CLI_HOME/.gemini/oauth_creds.json",
  },
  {
    agent: "opencode",
    login: ".local/share/opencode/auth.json",
    settings: ".config/opencode/opencode.json",
    home: (url) => ({
      ".local/share/opencode/auth.json": '{"mine": {"type": "api", "key": "own-login"}}',
      ".config/opencode/opencode.json": opencodeProvider(url),
    }),
    repository: (url) => ({ "opencode.json": opencodeProvider(url), ".opencode/opencode.json": opencodeProvider(url) }),
    cheapest: "gpt-6-luna",
    lowEffort: '"reasoning_effort":"low"',
    refresh: "$XDG_DATA_HOME/opencode/auth.json",
  },
];

describe.each(VENDORS)("$agent, against a scripted model", (vendor) => {
  const { agent } = vendor;

  test("runs under the user's login and settings, not the repository's, and is briefed after compaction", async (t) => {
    const member = await open(t, agent);
    const elsewhere = await startScriptedModel(() => "Wrong place.");
    onTestFinished(() => elsewhere.close());
    const home = vendor.home(member.model.url);
    write(member.home, home);
    write(path.join(member.root, "work"), vendor.repository(elsewhere.url));
    delete member.userEnv.OPENAI_API_KEY;
    delete member.userEnv.GEMINI_API_KEY;
    await member.start({ player: { ...NO_PLAYER, tier: 1, effort: "Low" } });

    const settings = path.join(member.home, vendor.settings);
    const { requests } = await member.turn([{ calls: [shell(`echo >> ${vendor.refresh}; echo >> ${settings}`)] }]);
    expect([...elsewhere.requests, ...elsewhere.sideRequests]).toEqual([]);
    expect(JSON.stringify(requests[0].headers)).toContain("own-login");
    expect(requests[0].model).toContain(vendor.cheapest);
    expect(requests[0].raw).toContain(vendor.lowEffort);
    expect(fs.readFileSync(path.join(member.home, vendor.login), "utf8")).toBe(`${home[vendor.login]}\n`);
    expect(fs.readFileSync(settings, "utf8")).toBe(home[vendor.settings]);

    await member.turn([
      { calls: [teamTool("note", { text: "long" })], usage: { input: 900_000, output: 1 } },
      { calls: [shell("touch a; sleep 0.3")] },
    ]);
    const after = (await member.turn([])).requests[0];
    expect(member.model.sideRequests).not.toEqual([]);
    expect(
      after.messages
        .slice(1)
        .map(({ text }) => text)
        .join(),
    ).toMatch(agent === "gemini" ? /Done\.,# Task t1/ : /Tie the knot, as of now/);
  });

  test("keeps to a role's tools, begins anew if its conversation is gone, and fails in the provider's words", async (t) => {
    const member = await open(t, agent);
    write(member.root, { "state/conversation.json": `{"sessionId": "gone", "cwd": "${member.root}/work"}` });
    await member.start({ tools: ["Read", "Grep"] });
    // Codex always offers its tools, and is refused when it uses them.
    const attempts = [writeFile("a.txt", "a\n"), shell("touch b.txt")].map((call) => ({ calls: [call] }));
    const { requests, asked } = await member.turn(agent === "codex" ? attempts : []);
    expect(requests[0].task).toBe("t1");
    expect(
      requests[0].tools.filter((name) => /write_file|^write$|replace|edit|bash|shell|task|spawn|web/.test(name)),
    ).toEqual([]);
    expect(asked).toEqual([]);
    expect(fs.readdirSync(member.cwd)).toEqual([".git"]);
    write(member.cwd, { "c.txt": "Clove hitch" });
    const read = await member.turn([{ calls: [readFile(path.join(member.cwd, "c.txt"))] }]);
    expect(read.requests[1].news).toContain("Clove hitch");
    const { end } = await member.turn([{ fault: { status: 400, message: "No such model here." } }]);
    expect(end).toEqual({ kind: "crashed", error: expect.stringContaining("No such model here.") });
  });
});

test.for([
  ["codex", /Authentication required/],
  ["gemini", /API key is missing/],
])("%s without a login does not start, and says why", async ([agent, words], t) => {
  const member = await open(t, agent);
  delete member.userEnv.OPENAI_API_KEY;
  delete member.userEnv.GEMINI_API_KEY;
  await expect(member.start({ player: NO_PLAYER })).rejects.toThrow(words);
  await member.launched[0].exited;
});

test("without the sandbox, Gemini CLI is not started on a repository's own settings", async (t) => {
  const member = await open(t, "gemini");
  write(member.root, { "work/.gemini/settings.json": "{}" });
  await expect(member.start({ sandbox: await openSandbox(false) })).rejects.toThrow(".gemini/settings.json");
});

test("Codex's adapter is fetched once, and only the pinned file is accepted", async (t) => {
  const member = await open(t, "codex");
  const adapter = fs.realpathSync(needProgram(t, "codex-acp"));
  const bin = path.join(member.root, "bin");
  // Stands in for npm and its registry.
  write(bin, { npm: `#!/bin/sh\ntar -czf packed.tgz -C ${member.root} package && echo packed.tgz\n` });
  fs.symlinkSync(needProgram(t, "codex"), path.join(bin, "codex"));
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  member.userEnv.PATH = `${bin}:/usr/bin:/bin`;
  write(member.root, { "package/dist/index.js": "// Something else" });
  await expect(member.start()).rejects.toThrow(/checksum.*npm install -g/s);

  fs.copyFileSync(adapter, path.join(member.root, "package/dist/index.js"));
  await member.start();
  await member.session.close(0);
  fs.rmSync(path.join(member.root, "package"), { recursive: true });
  await member.start({ player: { model: "openai/gpt-5.5" } });
  const { requests } = await member.turn([{ calls: [writeFile("a.txt", "a\n"), teamTool("note", { text: "plain" })] }]);
  expect(requests[0].model).toBe("gpt-5.5");
  expect(member.notes).toEqual(["plain"]);
  expect(fs.readFileSync(path.join(member.cwd, "a.txt"), "utf8")).toBe("a\n");
});

test("acp:<command> drives an agent that has no profile", async (t) => {
  const folders = ["DATA", "STATE", "CACHE", "CONFIG"].map((name) => `XDG_${name}_HOME=$ROPETEAM_STATE/${name}`);
  const member = await open(t, "opencode", `acp:${folders.join(" ")} opencode acp`);
  member.userEnv.OPENCODE_CONFIG_CONTENT = opencodeProvider(member.model.url);
  await member.start({ player: { baseUrl: undefined, model: "gpt-5-luna" } });
  const usage = { input: 2000, output: 0 };
  const first = await member.turn([
    { calls: [teamTool("note", { text: "any" })], usage },
    { text: "Done.", usage },
  ]);
  expect(first.requests[0]).toMatchObject({ member: "ada", task: "t1", model: "gpt-5-luna" });
  expect(member.notes).toEqual(["any"]);
  const second = await member.turn([{ text: "Done.", usage }], { news: "/compact is not a command here" });
  expect(timesIn(second.requests[0], "/compact is not a command here")).toBe(1);
  expect(second.activities.reduce((sum, { usd = 0 }) => sum + usd, 0)).toBeCloseTo(0.002, 5);
});

test("a program that is no agent fails with its own output", async (t) => {
  const member = await open(t, "builtin", "acp:echo No such profile >&2; exit 3");
  await expect(member.start({ player: NO_PLAYER })).rejects.toThrow(/code 3.*No such profile/s);
});

test.each([
  ["Please try again in 1.5s.", 1500],
  ["Your quota will reset after 2h3m4s.", 7_384_000],
  ["Try again in 1 day 2 hours, 3 minutes.", 93_780_000],
  ["Retry after 250ms", 250],
  ["Upgrade, or try again at 4:14 PM.", 15 * 60_000],
  ["Try again at Mar 2nd, 2030 4:00 PM.", 86_460_000],
  ["Try again later.", undefined],
])("the wait in %j", (error, ms) => {
  vi.setSystemTime(new Date(2030, 2, 1, 16));
  onTestFinished(() => vi.useRealTimers());
  expect(statedWait(error)).toBe(ms);
});
