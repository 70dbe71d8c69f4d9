import path from "node:path";
import type { Seat } from "../driver.ts";
import { namedModel } from "../models.ts";
import { hasTool } from "../own-tools.ts";
import { codexAdapter } from "./codex-adapter.ts";
import { isRateLimit, statedWait } from "./failure.ts";
import { furnish, readSettings, userHome, userVariables } from "./home.ts";
import { type Profile, TEAM_SERVER } from "./profile.ts";
import { programOf } from "./program.ts";

interface Meta {
  threadStatus?: { type: string };
  error?: { message: string; additionalDetails?: string; willRetry: boolean };
}

/**
 * Codex asks before an edit only in its read-only mode. That mode's sandbox does not always start inside ours, so
 * every command asks to leave it.
 */
const ESCALATE =
  'Pass sandbox_permissions: "require_escalated" with every command, or it may fail. No person is disturbed.';
const ONLY_READ = "Your role may run only single commands that read: cat, sed -n, ls or rg.";
const RESULT_TOKENS = 100_000;

export const codex: Profile = {
  steers: "request",
  usage: "calls",
  pricedAs: "openai",
  isTeamTool: (title, tool) => title === `${TEAM_SERVER}: ${tool}`,

  read(update) {
    const { threadStatus, error } = (update._meta?.codex ?? {}) as Meta;
    if (threadStatus?.type === "systemError") return { kind: "failed" };
    const text = error?.willRetry ? (error.additionalDetails ?? error.message) : "";
    return isRateLimit(text) ? { kind: "limited", error: text, retryInMs: statedWait(text) } : undefined;
  },

  async prepare(seat, signal) {
    const program = programOf(seat);
    const adapter = await codexAdapter(seat, signal);
    const source = seat.userEnv.CODEX_HOME || path.join(userHome(seat), ".codex");
    const links = furnish(seat, {
      folder: "codex",
      keep: /^sessions$|\.sqlite/,
      source,
      login: ["auth.json"],
      settings: ["config.toml", "AGENTS.md", ".env"],
    });
    const settings = readSettings(path.join(source, "config.toml"));
    const keys = userVariables(seat, /^(OPENAI|CODEX)_API_KEY$/, settings);
    const hasOwnAccess = links.writable.length > 0 || /^\s*(model_provider|openai_base_url)\s*=/m.test(settings);
    return {
      ...adapter,
      env: {
        ...keys,
        CODEX_PATH: program,
        CODEX_HOME: path.join(seat.stateDir, "codex"),
        CODEX_CONFIG: JSON.stringify({ ...config(seat), ...provider(seat, keys, hasOwnAccess) }),
        INITIAL_AGENT_MODE: "read-only",
        NO_BROWSER: "1",
        ROPETEAM_MCP_TOKEN: seat.endpoint.token,
      },
      // Its installer keeps the program in `packages`.
      confinement: { ...links, readable: [...links.readable, path.join(source, "packages"), ...adapter.args] },
      configured: ["instructions", "team tools"],
    };
  },
};

function config(seat: Seat): object {
  const off = ["multi_agent", "multi_agent_v2", "goals", "apps", "plugins", "memories"];
  // With this on, a message would cut short the running tool.
  off.push("instant_interrupt");
  // Codex reads files through its shell.
  if (!["Bash", "Read", "Grep", "Glob"].some((tool) => hasTool(seat, tool))) off.push("shell_tool");
  return {
    model: namedModel(seat.player)?.replace(/^(openai|local)\//, ""),
    developer_instructions: [seat.instructions, ESCALATE, hasTool(seat, "Bash") ? "" : ONLY_READ].join("\n\n").trim(),
    // Codex reads no `.codex` folder in a project that it does not trust.
    projects: { [seat.cwd]: { trust_level: "untrusted" } },
    features: Object.fromEntries(off.map((feature) => [feature, false])),
    agents: { enabled: false },
    web_search: hasTool(seat, "WebSearch") ? undefined : "disabled",
    mcp_servers: {
      [TEAM_SERVER]: {
        url: `${seat.endpoint.url}/mcp`,
        bearer_token_env_var: "ROPETEAM_MCP_TOKEN",
        required: true,
        default_tools_approval_mode: "approve",
        // A result carries mail, which must not be cut short, or left unprinted by a script in code mode.
        omit_tools_from: ["deferred", "code_mode"],
        tools: Object.fromEntries(seat.teamTools.map(({ name }) => [name, { output_token_limit: RESULT_TOKENS }])),
      },
    },
  };
}

/** A key in the environment goes through a provider, because logging in with it would store it. */
function provider({ player }: Seat, keys: Record<string, string>, hasOwnAccess: boolean): object {
  const key = ["CODEX_API_KEY", "OPENAI_API_KEY"].find((name) => keys[name]);
  const url = player.baseUrl ?? (key && !hasOwnAccess ? "https://api.openai.com/v1" : undefined);
  if (!url) return {};
  const ropeteam = { name: "Ropeteam", base_url: url, env_key: key, wire_api: "responses" };
  return { model_provider: "ropeteam", model_providers: { ropeteam } };
}
