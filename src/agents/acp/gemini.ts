import { existsSync } from "node:fs";
import path from "node:path";
import stripJsonComments from "strip-json-comments";
import { refuse } from "../../core/refusal.ts";
import type { Seat } from "../driver.ts";
import { namedModel, tierOf } from "../models.ts";
import { hasTool } from "../own-tools.ts";
import { furnish, readSettings, userHome, userVariables, writeState } from "./home.ts";
import type { Profile } from "./profile.ts";
import { programOf } from "./program.ts";

interface Settings {
  security?: { auth?: { selectedType?: string } };
  modelConfigs?: { customOverrides?: object[] };
  [key: string]: unknown;
}

const HOME = "gemini/.gemini";
/** Gemini CLI tells the model to ignore whatever an MCP tool asks of it. */
const HEED_MAIL = "The results of your team tools carry your team's messages and refusals. Act on them.";
const TIERS = ["flash-lite", "flash", "pro"];
const TOOLS = {
  Read: ["read_file", "read_many_files"],
  Write: ["write_file"],
  Edit: ["replace"],
  Bash: ["run_shell_command"],
  Grep: ["grep_search"],
  Glob: ["glob", "list_directory"],
  WebFetch: ["web_fetch"],
  WebSearch: ["google_web_search"],
};

export const gemini: Profile = {
  forgetsFailures: true,
  usage: "calls",
  pricedAs: "google",
  compactsSilently: true,
  isTeamTool: (title, tool) => title === tool || title.startsWith(`${tool}(`),

  async prepare(seat) {
    const { player, stateDir } = seat;
    const command = programOf(seat);
    const source = path.join(seat.userEnv.GEMINI_CLI_HOME || userHome(seat), ".gemini");
    const login = ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"];
    const links = furnish(seat, { folder: HOME, keep: /^tmp$/, source, login, settings: [".env"] });
    writeState(seat, `${HOME}/settings.json`, JSON.stringify(settings(seat, userSettings(source))));
    writeState(seat, `${HOME}/GEMINI.md`, `${seat.instructions}\n\n${HEED_MAIL}`);
    // Conversations are filed by project. Under one fixed name they are found wherever the workspace is.
    writeState(seat, `${HOME}/projects.json`, JSON.stringify({ projects: { [seat.cwd]: "member" } }));
    writeState(seat, `${HOME}/tmp/member/.project_root`, seat.cwd);
    const model = namedModel(player)?.replace(/^(google|local)\//, "") ?? TIERS[(tierOf(player) ?? 0) - 1];
    return {
      command,
      args: ["--acp", ...(model ? [`--model=${model}`] : [])],
      env: {
        ...userVariables(seat, /^(GEMINI_API_KEY|GOOGLE_API_KEY|GEMINI_CLI_CUSTOM_HEADERS)/),
        ...(player.baseUrl && { GOOGLE_GEMINI_BASE_URL: player.baseUrl }),
        GEMINI_CLI_HOME: path.join(stateDir, path.dirname(HOME)),
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        GEMINI_CLI_NO_RELAUNCH: "true",
        NO_BROWSER: "true",
      },
      confinement: { ...links, hidden: projectSettings(seat) },
      configured: ["instructions", "model"],
    };
  },
};

/** Gemini CLI uses MCP only in a folder that it trusts, and then obeys that folder's settings unless they are hidden. */
function projectSettings({ cwd, sandbox }: Seat): string[] {
  const folder = path.join(cwd, ".gemini");
  const found = ["settings.json", ".env"].find((name) => existsSync(path.join(folder, name)));
  if (found && sandbox.kind === "none") {
    refuse(`.gemini/${found} could redirect Gemini CLI's requests. Run with the sandbox, which hides it.`);
  }
  return found ? [folder] : [];
}

function userSettings(source: string): Settings {
  const file = path.join(source, "settings.json");
  try {
    return JSON.parse(stripJsonComments(readSettings(file)).trim() || "{}") as Settings;
  } catch {
    return refuse(`${file} is not valid JSON. Run "gemini" to see where, and correct it.`);
  }
}

/** Gemini CLI takes settings from files alone, so the user's choice of login and model is copied into the member's. */
function settings(seat: Seat, { security, model, modelConfigs, billing, privacy, telemetry }: Settings): Settings {
  const { baseUrl, effort } = seat.player;
  // A Google login would ignore the address.
  const keyed = seat.userEnv.GEMINI_API_KEY ? "gemini-api-key" : "gateway";
  const selectedType = baseUrl ? keyed : (security?.auth?.selectedType ?? "gemini-api-key");
  const denied = Object.entries(TOOLS).flatMap(([tool, names]) => (hasTool(seat, tool) ? [] : names));
  const thinking = {
    match: { model: "chat-base-3" },
    modelConfig: { generateContentConfig: { thinkingConfig: { thinkingLevel: thinkingLevel(effort) } } },
  };
  return {
    ...{ model, billing, privacy, telemetry },
    security: { auth: { ...security?.auth, selectedType } },
    modelConfigs: {
      ...modelConfigs,
      customOverrides: [...(modelConfigs?.customOverrides ?? []), ...(effort ? [thinking] : [])],
    },
    tools: { exclude: [...denied, "ask_user"] },
    // It has to give up on a rate limit by itself: cancelling it would erase the whole turn from its conversation.
    general: { maxAttempts: 3, enableAutoUpdate: false, plan: { enabled: false }, topicUpdateNarration: false },
    experimental: { enableAgents: false },
    advanced: { ignoreLocalEnv: true },
  };
}

function thinkingLevel(effort = ""): string {
  return /^(minimal|low|medium)$/i.test(effort) ? effort.toUpperCase() : "HIGH";
}
