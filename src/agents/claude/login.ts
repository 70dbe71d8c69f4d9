import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { refuse } from "../../core/refusal.ts";
import type { Seat } from "../driver.ts";

/** What a member's Claude Code needs to use the user's login, with a configuration folder of its own. */
export interface Login {
  env: Record<string, string>;
  settings: Record<string, unknown>;
  /** Where a subscription's token is kept: as a rule, `~/.claude`. */
  folder: string;
  /** The folder of the user's own CLAUDE.md, if there is one. */
  guidance: string[];
  readable: string[];
  hidden: string[];
}

const LOGIN_VARIABLE =
  /^(ANTHROPIC_|CLAUDE_CODE_(OAUTH_TOKEN$|USE_|SKIP_\w+_AUTH$|CLIENT_))|^(HTTPS?|NO)_PROXY$|_CA_CERTS$/;
const LOGIN_SETTINGS = ["apiKeyHelper", "awsCredentialExport", "model"];

/** The variable that selects a cloud, and that cloud's own login. */
const CLOUDS = [
  { selector: "CLAUDE_CODE_USE_BEDROCK", variables: /^AWS_/, folder: ".aws" },
  { selector: "CLAUDE_CODE_USE_VERTEX", variables: /^(GOOGLE_|GCLOUD_|CLOUD_ML_)/, folder: ".config/gcloud" },
];

/** All else in the user's folder, such as other conversations, is hidden. Locks come and go, so cannot be. */
const VISIBLE = /^(\.credentials\.json|\.claude\.json$|skills$|local$)|\.(lock|tmp)\b|\.(md|sh)$/;

export function loginFor({ userEnv, stateDir, player }: Seat): Login {
  const home = userEnv.HOME || os.homedir();
  const folder = userEnv.CLAUDE_CONFIG_DIR || path.join(home, ".claude");
  const { env: configured, permissions, ...settings } = readSettings(path.join(folder, "settings.json"));
  const all: Seat["userEnv"] = { ...userEnv, ...configured };
  const clouds = CLOUDS.filter(({ selector }) => all[selector]);
  const wanted = [LOGIN_VARIABLE, ...clouds.map(({ variables }) => variables)];
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(all)) if (value && wanted.some((it) => it.test(name))) env[name] = value;
  env.CLAUDE_CONFIG_DIR = stateDir;
  // Empty means the default place, which on macOS is also the default keychain entry.
  env.CLAUDE_SECURESTORAGE_CONFIG_DIR = userEnv.CLAUDE_SECURESTORAGE_CONFIG_DIR ?? userEnv.CLAUDE_CONFIG_DIR ?? "";
  if (player.baseUrl) {
    env.ANTHROPIC_BASE_URL = player.baseUrl.replace(/(\/v1)?\/*$/, "");
    for (const name of Object.keys(env)) if (name.startsWith("CLAUDE_CODE_USE_")) env[name] = "0";
    // A local server needs no key, and should not be sent the user's subscription token.
    if (!env.ANTHROPIC_AUTH_TOKEN && !settings.apiKeyHelper) env.ANTHROPIC_API_KEY ??= "none";
  }
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return {
    env,
    settings: {
      ...Object.fromEntries(LOGIN_SETTINGS.map((key) => [key, settings[key]])),
      permissions: { deny: permissions?.deny ?? [] },
    },
    folder: env.CLAUDE_SECURESTORAGE_CONFIG_DIR || path.join(home, ".claude"),
    guidance: entries.some(({ name }) => name === "CLAUDE.md") ? [folder] : [],
    readable: [
      folder,
      ...linkAccount(path.join(userEnv.CLAUDE_CONFIG_DIR || home, ".claude.json"), stateDir),
      ...clouds.map((cloud) => path.join(home, cloud.folder)),
      ...(env.GOOGLE_APPLICATION_CREDENTIALS ? [env.GOOGLE_APPLICATION_CREDENTIALS] : []),
    ],
    hidden: entries
      .filter((entry) => !entry.isSymbolicLink() && !VISIBLE.test(entry.name))
      .map((entry) => path.join(folder, entry.name)),
  };
}

/** A Console login lives in this file. It is linked, and Claude Code's backups of it are blocked, so no copy is made. */
function linkAccount(file: string, stateDir: string): string[] {
  const link = path.join(stateDir, ".claude.json");
  const backups = path.join(stateDir, "backups");
  mkdirSync(backups, { recursive: true });
  if (!existsSync(file)) return [];
  rmSync(link, { force: true, recursive: true });
  symlinkSync(file, link);
  return [file, backups];
}

interface UserSettings extends Record<string, unknown> {
  env?: Record<string, string>;
  permissions?: { deny?: string[] };
}

function readSettings(file: string): UserSettings {
  if (!existsSync(file)) return {};
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)).trim() || "{}") ?? {};
  } catch {
    // The parser's message quotes the file, which may hold a key.
    return refuse(`${file} is not valid JSON. Run "claude doctor" to find the mistake.`);
  }
}
