import { randomBytes } from "node:crypto";
import path from "node:path";
import type { Env } from "../env.ts";
import { resolveLinks } from "./path-rules.ts";
import { contains } from "./private-paths.ts";

const SECRET_NAME =
  /(^|_)(KEYS?|PASS|(?<=_)PWD|PAT|AUTH|AUTHORIZATION|JWT|DSN|COOKIE|HEADERS|WEBHOOK)(_|$)|(TOKEN|APIKEY)(_|$)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL/i;
const SECRET_VALUE = /^(sk-[\w-]{20}|gh[pousr]_\w{20}|github_pat_|glpat-|xox[abps]-|AIza[\w-]{30})|PRIVATE KEY-----/;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
/** Settings that look like secrets, or whose address holds a password that downloads need. */
const DOWNLOAD_SETTING = /^COREPACK_INTEGRITY_KEYS$|PROXY$|(REGISTRY|_INDEX|INDEX_URL)$/i;

/** They describe the process that started Ropeteam, or lead out of the sandbox. */
const INHERITED_STATE = [
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE)$/,
  /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|ASKPASS)$/,
  /^GIT_CONFIG(_(PARAMETERS|COUNT|KEY_\d+|VALUE_\d+))?$/,
  /^npm_(?!config_)|^npm_config_(local_prefix|user_agent|workspaces?|call|package|yes)$/,
  /^(INIT_CWD|PNPM_SCRIPT_SRC_DIR|PROJECT_CWD|MAKEFLAGS|MAKELEVEL|MFLAGS|PWD|OLDPWD|_)$/,
  /^(NODE_TEST_|NODE_CHANNEL_|NODE_V8_COVERAGE$|VITEST|JEST_WORKER_ID$|PYTEST_CURRENT_TEST$)/,
  /^(ROPETEAM_|DIRENV_|VSCODE_|SSH_AGENT_PID$|SSH_AUTH_SOCK$|TMUX(_PANE)?$|CLAUDECODE$|CLAUDE_CODE_ENTRYPOINT$)/,
  /^(DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY)$/,
  // Wherever these are, they may hold an editable install or a build of the checkout.
  /^(VIRTUAL_ENV(_PROMPT)?|POETRY_ACTIVE|UV_PROJECT_ENVIRONMENT|CARGO_TARGET_DIR)$/,
];

const SHORTEST_SECRET = 8;
const TOKEN = /rtk_[0-9a-f]{48}/g;

/** A token of a shape that `redactSecrets` masks, on whatever machine it turns up. */
export function newToken(): string {
  return `rtk_${randomBytes(24).toString("hex")}`;
}

/** The user's environment without secrets, and without anything that leads to the files in `checkout`. */
export function cleanEnvironment(userEnv: Env, checkout: string): Record<string, string> {
  const roots = [checkout, userEnv.VIRTUAL_ENV].flatMap((it) => (it ? [path.resolve(it), resolveLinks(it)] : []));
  const leadsBack = (entry: string): boolean =>
    path.isAbsolute(entry) &&
    [path.resolve(entry), resolveLinks(entry)].some((file) => roots.some((root) => contains(root, file)));
  const clean: Record<string, string> = {};
  for (const [name, value] of Object.entries(userEnv)) {
    if (value === undefined || isSecret(name, value) || INHERITED_STATE.some((it) => it.test(name))) continue;
    const entries = value.split(path.delimiter).filter((entry) => name === "HOME" || !leadsBack(entry));
    const rest = entries.join(path.delimiter);
    // What is left may still name the checkout in an option, as in NODE_OPTIONS=--require=/checkout/setup.js.
    const isOption = rest.startsWith("-") && roots.some((root) => rest.includes(`${root}/`));
    if (entries.length > 0 && !isOption) clean[name] = rest;
  }
  return clean;
}

/** Masks tokens and the environment's secrets. Values under eight characters would match ordinary words, and stay. */
export function redactSecrets(...environments: Env[]): (text: string) => string {
  const secrets = environments
    .flatMap((each) => Object.entries(each))
    .flatMap(([name, value = ""]) => {
      const whole = isSecret(name, value) && !path.isAbsolute(value) ? value.trim() : "";
      return [whole, JSON.stringify(whole).slice(1, -1), URL_PASSWORD.exec(value)?.[1] ?? ""];
    })
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  const distinct = [...new Set(secrets)];
  return (text) =>
    distinct.reduce((masked, secret) => masked.replaceAll(secret, "[redacted]"), text.replace(TOKEN, "[redacted]"));
}

function isSecret(name: string, value: string): boolean {
  if (DOWNLOAD_SETTING.test(name)) return false;
  return SECRET_NAME.test(name) || SECRET_VALUE.test(value) || URL_PASSWORD.test(value);
}
