import path from "node:path";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { readClaudeSettings } from "./config-claude.ts";
import { type Config, configSchema } from "./config-schema.ts";
import { filesUnder, isInside, userFolder } from "./files.ts";
import { isMap } from "./validate.ts";
import { readYaml, YAML_FILE } from "./yaml-file.ts";

export const PROJECT_CONFIG = ".ropeteam/config.yaml";

/** The project's config over the user's, with the hooks and permission rules of Claude Code's settings. */
export function loadConfig(root: string, env: Env): { config: Config; warnings: string[] } {
  const warnings: string[] = [];
  const user = readConfig(findConfig(userFolder(env)));
  const projectFile = findConfig(path.join(root, ".ropeteam"));
  const project = distrust(readConfig(projectFile), (key) =>
    warnings.push(
      `${projectFile}: ${key} is ignored, because a repository may not set it. Use a flag or ${userFolder(env)}/config.yaml.`,
    ),
  );
  const claude = readClaudeSettings(root, env, warnings);
  const all = (pick: (config: Config) => string[] | undefined): string[] => [
    ...new Set([user, project, ...claude].flatMap((each) => pick(each) ?? [])),
  ];
  const config: Config = {
    ...overlay(user, project),
    // A project's checks are a whole: the user's stand in only where it has none.
    checks: project.checks ?? user.checks,
    hooks: {
      TaskCompleted: all((each) => each.hooks?.TaskCompleted),
      TeammateIdle: all((each) => each.hooks?.TeammateIdle),
    },
    askBefore: all((each) => each.askBefore),
  };
  return { config, warnings };
}

export function findConfig(folder: string): string | undefined {
  const found = filesUnder(folder, 0).filter((file) => /^config$/i.test(path.basename(file).replace(YAML_FILE, "")));
  if (found.length > 1) refuse(`${found.join(" and ")} are both the config. Keep one.`);
  return found[0];
}

function readConfig(file: string | undefined): Config {
  if (!file) return {};
  const { value, refuseAt } = readYaml(file, configSchema);
  for (const key of ["copy", "artifacts"] as const) {
    const outside = [value[key] ?? []].flat().find((each) => !isInside(each));
    if (outside) refuseAt([key], `"${outside}" is outside the project's files. Give a path from its top folder.`);
  }
  return value;
}

/** An agent that is a command gets the user's keys, and could send them anywhere. */
export function isCommand(agent: string | undefined): boolean {
  return /^(exec|acp):/.test(agent ?? "");
}

/** Drops what would turn off the sandbox, redirect model requests or run outside the sandbox. */
function distrust(config: Config, ignored: (key: string) => void): Config {
  const drop = <Holder extends object>(holder: Holder, key: keyof Holder & string, label = `"${key}"`): void => {
    delete holder[key];
    ignored(label);
  };
  if (config.sandbox === false) drop(config, "sandbox");
  if (config.baseUrl) drop(config, "baseUrl");
  if (config.notify) drop(config, "notify");
  for (const holder of [config, ...Object.values(config.roles ?? {})]) {
    if (isCommand(holder.agent)) drop(holder, "agent", `the agent "${holder.agent}"`);
  }
  return config;
}

function overlay<Value>(under: Value, over: Value): Value {
  if (!isMap(under) || !isMap(over)) return over;
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, overlay(under[key], value)])),
  };
}
