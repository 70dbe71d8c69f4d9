import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { refuse } from "../../core/refusal.ts";
import type { Launch } from "../../workspace/sandbox.ts";
import type { Seat } from "../driver.ts";
import { agentProblem, findProgram } from "../installed.ts";
import { ALIASES, namedModel, tierOf } from "../models.ts";
import { codingTools, hasTool } from "../own-tools.ts";
import type { Login } from "./login.ts";

/** Claude Code files conversations by workspace path, unless it is given a name. */
const PROJECT = "member";

/** Offered only to a role that names them. Its tools for subagents, teams and plans never are. */
const ON_REQUEST = ["WebFetch", "WebSearch", "NotebookEdit"];

const SWITCHES = {
  CLAUDE_CODE_PROJECT_DIR_NAME: PROJECT,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // A background task would wake the model between turns.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // CLAUDE.md is otherwise loaded only along with the repository's settings.
  CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: "1",
  // The conversation is on disk when a turn ends.
  CLAUDE_CODE_EAGER_FLUSH: "1",
  // It otherwise gives up on a wait of over a minute without saying how long the wait is.
  CLAUDE_CODE_RETRY_WATCHDOG: "1",
  ENABLE_TOOL_SEARCH: "false",
  MAX_MCP_OUTPUT_TOKENS: "200000",
  BASH_DEFAULT_TIMEOUT_MS: "600000",
  BASH_MAX_TIMEOUT_MS: "3600000",
};

const SETTINGS = { attribution: { commit: "", pr: "" }, includeGitInstructions: false };

/** No settings file is read: the repository's could redirect requests or run hooks, and the member can write its own. */
export const STREAMING = [
  ...["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"],
  ...["--setting-sources=", "--strict-mcp-config", "--disable-slash-commands"],
];

export function launchOf(seat: Seat, login: Login, args: string[]): Launch {
  const { writable, readable, hidden } = seat.confinement;
  return {
    command: findProgram("claude", seat.userEnv) ?? refuse(`${agentProblem({ agent: "claude" }, seat.userEnv)}`),
    args,
    cwd: seat.cwd,
    env: { ...seat.env, ...login.env, ...SWITCHES, ...(seat.env.TMPDIR && { CLAUDE_CODE_TMPDIR: seat.env.TMPDIR }) },
    confinement: {
      writable,
      readable: [...readable, login.folder, ...login.readable],
      hidden: [...hidden, ...login.hidden],
    },
  };
}

export function memberArguments(seat: Seat, login: Login, resume: string | undefined): string[] {
  const { player } = seat;
  const tier = tierOf(player);
  const tools = [...codingTools(seat), ...ON_REQUEST.filter((tool) => seat.tools && hasTool(seat, tool))];
  const options = {
    model: tier ? ALIASES[tier - 1] : namedModel(player)?.replace(/^anthropic\//i, ""),
    effort: player.effort?.toLowerCase(),
    resume,
    tools: tools.join(","),
    "disallowed-tools": seat.disallowedTools?.join(",") || undefined,
    settings: JSON.stringify({ ...login.settings, ...SETTINGS }),
    "permission-mode": "default",
    "permission-prompt-tool": "stdio",
  };
  const flags = Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
  return [...STREAMING, "--include-partial-messages", ...flags, "--add-dir", ...login.guidance, seat.cwd];
}

/** The conversation kept in the state folder, if the model ever replied in it. Errors are filed as replies too. */
export function savedConversation(stateDir: string): string | undefined {
  const folder = path.join(stateDir, "projects", PROJECT);
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const hasReply = (name: string): boolean =>
    readFileSync(path.join(folder, name), "utf8")
      .split("\n")
      .some((line) => line.includes('"type":"assistant"') && !line.includes('"model":"<synthetic>"'));
  const saved = entries.find((entry) => entry.isFile() && entry.name.endsWith(".jsonl") && hasReply(entry.name));
  return saved && path.basename(saved.name, ".jsonl");
}
