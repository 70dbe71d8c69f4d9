import fs from "node:fs";
import path from "node:path";
import { findProgram, needProgram } from "./programs.ts";

/** For each real agent: its programs, a model, and the variables and home files that keep it on loopback. */
const AGENTS = {
  builtin: { programs: [], model: "anthropic/claude-sonnet-5-6", env: { ANTHROPIC_API_KEY: "fake-key-for-tests" } },
  claude: {
    programs: ["claude"],
    model: "claude-sonnet-4-6",
    env: { ANTHROPIC_API_KEY: "fake-key-for-tests", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  },
  codex: {
    programs: ["codex", "codex-acp"],
    model: "gpt-6.2-sol",
    path: "/v1",
    env: { OPENAI_API_KEY: "fake-key-for-tests" },
    home: { ".codex/config.toml": "check_for_update_on_startup = false\n[analytics]\nenabled = false\n" },
  },
  gemini: {
    programs: ["gemini"],
    model: "gemini-3.1-pro-preview",
    env: { GEMINI_API_KEY: "fake-key-for-tests" },
    home: { ".gemini/settings.json": '{ "privacy": { "usageStatisticsEnabled": false } }' },
  },
  opencode: {
    programs: ["opencode"],
    model: "local/scripted",
    path: "/v1",
    env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1" },
  },
};

/** The player that runs `agent` against the scripted model at `url`. */
export function scriptedPlayer(agent, url) {
  return { agent, model: AGENTS[agent].model, baseUrl: url + (AGENTS[agent].path ?? "") };
}

/** A user's whole environment, with fake keys for `agents`. It sets up the empty `home`, and skips if one is missing. */
export function agentEnvironment(context, agents, home) {
  const folders = [path.dirname(process.execPath)];
  const env = { HOME: home };
  for (const agent of agents) {
    folders.push(...AGENTS[agent].programs.map((name) => path.dirname(needProgram(context, name))));
    Object.assign(env, AGENTS[agent].env);
    for (const [file, text] of Object.entries(AGENTS[agent].home ?? {})) {
      fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
      fs.writeFileSync(path.join(home, file), text);
    }
  }
  folders.push(...["git", "bwrap"].flatMap((name) => findProgram(name) ?? []).map((file) => path.dirname(file)));
  return { ...env, PATH: [...new Set([...folders, "/usr/bin", "/bin"])].join(path.delimiter) };
}
