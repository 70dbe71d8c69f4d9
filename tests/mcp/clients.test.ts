// The real Claude Code and Codex as the lead. Their models and the members' are scripted.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { writeToolShim } from "../../src/executor/tool-shim.ts";
import { startScriptedModel, tool } from "../../src/testing/index.ts";
import { agentEnvironment, scriptedPlayer } from "../support/agents.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { done, report, scratchTeam, writeFile } from "../support/team.ts";
import { stopTeamsAfterwards } from "./client.ts";

const ROOT = path.resolve(import.meta.dirname, "../..");

function member({ role }) {
  if (role.endsWith("reviewer")) return [report("APPROVED")];
  return role === "engineer" ? [writeFile("src/greet.js", "// Hello.\n"), done] : [done];
}

/** A user with `agent` and `ropeteam` installed, whose own config gives the members a scripted model. */
async function userOf(context, agent) {
  const team = await scratchTeam({ play: member });
  const env = { ...team.env, ...agentEnvironment(context, [agent], team.env.HOME) };
  // Even `claude plugin` calls its provider.
  env.ANTHROPIC_BASE_URL = team.model.url;
  env.PATH = [writeToolShim(scratchFolder({})), env.PATH].join(path.delimiter);
  const members = { agent: "builtin", model: "local/scripted", baseUrl: team.model.url };
  const sandbox = !team.flags.includes("--no-sandbox");
  team.put({ [`${env.HOME}/.config/ropeteam/config.yaml`]: JSON.stringify({ ...members, sandbox }) });
  stopTeamsAfterwards(team);
  async function run(...args) {
    const running = promisify(execFile)(agent, args, { cwd: team.cwd, env, signal: context.signal });
    running.child.stdin.end();
    return (await running).stdout;
  }
  return { team, env, run };
}

/** Follows the skill, and ends by repeating what the server told it last. */
async function scriptedLead(prefix, { waits = true } = {}) {
  const model = await startScriptedModel(({ replies, news }) => {
    const call = (name, input) => ({ calls: [tool(prefix + name, input)] });
    if (replies === 0) return call("propose_team", { goal: "Add a greeting.", name: "scratch", preset: "team-up" });
    if (replies === 1) return call("start_team", { team: "scratch" });
    return waits && news.includes("wait_for_team") && replies < 8 ? call("wait_for_team", {}) : news;
  });
  onTestFinished(model.close);
  return model;
}

test("the plugin and its marketplace pass Claude Code's validation", async (context) => {
  const { run } = await userOf(context, "claude");
  for (const folder of [ROOT, path.join(ROOT, "plugin")])
    expect(await run("plugin", "validate", "--strict", folder)).toContain("Validation passed");
  const version = (file) => JSON.parse(fs.readFileSync(path.join(ROOT, file), "utf8")).version;
  expect(version("plugin/.claude-plugin/plugin.json")).toBe(version("package.json"));
});

async function claudeWithPlugin(context, options) {
  const { team, env, run } = await userOf(context, "claude");
  await run("plugin", "marketplace", "add", ROOT);
  await run("plugin", "install", "ropeteam@ropeteam");
  const lead = await scriptedLead("mcp__plugin_ropeteam_ropeteam__", options);
  env.ANTHROPIC_BASE_URL = lead.url;
  const flags = ["--model", scriptedPlayer("claude", "").model, "--allowedTools", "mcp__plugin_ropeteam_ropeteam"];
  return { team, env, lead, teamUp: () => run("-p", "/team-up Add a greeting.", ...flags) };
}

test("Claude Code starts a team through /team-up, and receives its result", async (context) => {
  const { team, env, lead, teamUp } = await claudeWithPlugin(context);
  // Without a terminal, Claude Code cancels the dialog.
  expect(await teamUp()).toContain("The user did not approve");
  expect(team.git("branch", "--list", "ropeteam/*")).toBe("");

  env.ROPETEAM_MCP_YES = "1";
  expect(await teamUp()).toMatch(/Team scratch is complete.*## Receipt.*ropeteam merge scratch/s);
  expect(lead.requests[0].news).toMatch(/preset: "team-up".*Add a greeting/s);
  expect(team.onBranch("src/greet.js")).toBe("// Hello.\n");
});

async function codexWithServer(context, options) {
  const { team, env, run } = await userOf(context, "codex");
  const lead = await scriptedLead("mcp__ropeteam__", options);
  const { model, baseUrl } = scriptedPlayer("codex", lead.url);
  fs.cpSync(path.join(ROOT, "plugin/skills"), path.join(env.HOME, ".agents/skills"), { recursive: true });
  fs.appendFileSync(
    path.join(env.HOME, ".codex/config.toml"),
    `[features]
plugins = false
apps = false
[model_providers.scripted]
name = "Scripted"
base_url = "${baseUrl}"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
[mcp_servers.ropeteam]
command = "ropeteam"
args = ["mcp", "--yes"]
env_vars = ["ROPETEAM_HOME"]
required = true
default_tools_approval_mode = "approve"
omit_tools_from = ["code_mode", "deferred"]
`,
  );
  const teamUp = () => run("exec", "-c", "model_provider=scripted", "-m", model, "$team-up Add a greeting.");
  return { team, lead, teamUp };
}

test("Codex starts a team through the team-up skill, and receives its result", async (context) => {
  const { team, lead, teamUp } = await codexWithServer(context);
  expect(await teamUp()).toMatch(/Team scratch is complete.*## Receipt.*ropeteam merge scratch/s);
  expect(lead.requests).toHaveLength(4);
  expect(lead.requests[0].news).toContain('preset: "team-up"');
  expect(team.onBranch("src/greet.js")).toBe("// Hello.\n");
});

test.for(["claude", "codex"])("a team goes on after %s has quit", async (agent, context) => {
  const {
    team,
    env = {},
    teamUp,
  } = await (agent === "claude" ? claudeWithPlugin : codexWithServer)(context, { waits: false });
  env.ROPETEAM_MCP_YES = "1";
  expect(await teamUp()).toContain("Team scratch has started");
  await expect.poll(() => team.view().status, { timeout: 60_000 }).toBe("complete");
});
