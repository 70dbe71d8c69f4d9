import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { refuse } from "../../core/refusal.ts";
import type { Seat } from "../driver.ts";
import { namedModel, withoutProviderKeys } from "../models.ts";
import { hasTool } from "../own-tools.ts";
import { furnish, readSettings, userHome, userVariables, writeState } from "./home.ts";
import { eventChannel } from "./opencode-events.ts";
import { type Profile, TEAM_SERVER } from "./profile.ts";
import { programOf } from "./program.ts";

export const opencode: Profile = {
  steers: "prompt",
  usage: "watch",
  staysInFolder: true,
  isTeamTool: (title, tool) => title === `${TEAM_SERVER}_${tool}`,

  async prepare(seat) {
    const { userEnv, stateDir } = seat;
    const command = programOf(seat);
    const userFolder = (variable: string, usual: string): string =>
      path.join(userEnv[variable] || path.join(userHome(seat), usual), "opencode");
    const source = userFolder("XDG_DATA_HOME", ".local/share");
    const links = furnish(seat, { folder: "data/opencode", keep: /\.db/, source, login: ["auth.json"], settings: [] });
    const configFolder = userFolder("XDG_CONFIG_HOME", ".config");
    mkdirSync(configFolder, { recursive: true });
    for (const folder of [configFolder, path.join(userHome(seat), ".opencode")]) addIgnoreFile(folder);
    const settings = ["opencode.json", "opencode.jsonc"].map((name) => readSettings(path.join(configFolder, name)));
    const { port, password, watch } = await eventChannel();
    return {
      command,
      args: ["acp", "--hostname=127.0.0.1", `--port=${port}`],
      env: {
        ...providerKeys(seat),
        ...userVariables(seat, /^(OPENCODE|GOOGLE_GENERATIVE_AI)_API_KEY$/, settings.join("\n")),
        XDG_DATA_HOME: path.join(stateDir, "data"),
        XDG_STATE_HOME: path.join(stateDir, "state"),
        XDG_CACHE_HOME: path.join(stateDir, "cache"),
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config(seat), ...provider(seat) }),
        OPENCODE_SERVER_USERNAME: "opencode",
        OPENCODE_SERVER_PASSWORD: password,
        OPENCODE_DISABLE_PROJECT_CONFIG: "1",
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      },
      confinement: { writable: links.writable, readable: [configFolder] },
      configured: ["instructions"],
      watch,
    };
  },
};

/** OpenCode writes this file on its first run, and does not start if it cannot, as in the sandbox. */
function addIgnoreFile(folder: string): void {
  const file = path.join(folder, ".gitignore");
  if (!existsSync(folder) || existsSync(file)) return;
  writeFileSync(file, "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n");
}

function config(seat: Seat): object {
  const rule = (action: string, ...tools: string[]): string =>
    tools.some((tool) => hasTool(seat, tool)) ? action : "deny";
  // With the project's config off, OpenCode no longer finds these itself.
  const guide = ["AGENTS.md", "CLAUDE.md"].map((name) => path.join(seat.cwd, name)).find((file) => existsSync(file));
  const permission = {
    edit: rule("ask", "Edit", "Write"),
    bash: rule("ask", "Bash"),
    read: rule("allow", "Read"),
    grep: rule("allow", "Grep"),
    glob: rule("allow", "Glob"),
    webfetch: rule("ask", "WebFetch"),
    websearch: rule("ask", "WebSearch"),
    [`${TEAM_SERVER}_*`]: "allow",
    // The sandbox decides.
    external_directory: "allow",
    // A subagent's permission requests never reach the client, so it would wait for ever.
    task: "deny",
    question: "deny",
  };
  return {
    instructions: [writeState(seat, "instructions.md", seat.instructions), ...(guide ? [guide] : [])],
    default_agent: "build",
    agent: { build: { permission }, title: { disable: true } },
    // The result of a team tool carries mail, which must not be cut short.
    tool_output: { max_bytes: 250_000, max_lines: 250_000 },
    share: "disabled",
    snapshot: false,
  };
}

function provider({ player }: Seat): object {
  if (!player.baseUrl) return {};
  const named = namedModel(player) ?? refuse("With --base-url, OpenCode needs a model: --model <provider>/<id>.");
  const [, name = "local", id = named] = /^([^/]+)\/(.+)$/.exec(named) ?? [];
  return {
    model: `${name}/${id}`,
    provider: { [name]: { options: { baseURL: player.baseUrl }, models: { [id]: {} } } },
  };
}

function providerKeys(seat: Seat): Record<string, string> {
  const keys = userVariables(seat, /_API_KEY$/);
  const others = withoutProviderKeys(keys);
  return Object.fromEntries(Object.entries(keys).filter(([name]) => !(name in others)));
}
