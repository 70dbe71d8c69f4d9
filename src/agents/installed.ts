import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import type { Player } from "../core/plan.ts";
import { Refusal } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { chooseModel, providerWithKey } from "./models.ts";

/** The agents that are programs of the same name, in the order that picks the default, and their npm packages. */
const PROGRAMS = new Map([
  ["claude", "@anthropic-ai/claude-code"],
  ["codex", "@openai/codex"],
  ["gemini", "@google/gemini-cli"],
  ["opencode", "opencode-ai"],
]);

export const AGENTS = [...PROGRAMS.keys(), "builtin"];

export function defaultAgent(env: Env): string | undefined {
  return PROGRAMS.keys().find((name) => findProgram(name, env)) ?? (providerWithKey(env) ? "builtin" : undefined);
}

/**
 * Why this player cannot start, with the remedy. It runs nothing, so a bad login shows only at start. Without `env`, as
 * for a player on another machine, it gives only what is wrong on any machine.
 */
export function agentProblem(player: Player, env: Env | undefined): string | undefined {
  const { agent, baseUrl } = player;
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    return `"${baseUrl}" is not a web address. Give --base-url one like http://localhost:11434/v1.`;
  }
  if (agent === "seat") return undefined;
  if (agent === "builtin") return env && modelProblem(player, env);
  const [, kind, command] = /^(exec|acp):(.*)$/s.exec(agent) ?? [];
  if (kind) return command?.trim() ? undefined : `The agent "${agent}" needs a command: --agent "${kind}:<command>".`;
  const npmPackage = PROGRAMS.get(agent);
  if (!npmPackage) {
    const known = [...AGENTS, "seat", "acp:<command>"].join(", ");
    return `The agent "${agent}" is unknown. Use ${known} or exec:<command>.`;
  }
  if (!env || findProgram(agent, env)) return undefined;
  return `${agent} is not on the PATH. Install it with "npm install -g ${npmPackage}", or pick another with --agent.`;
}

/** Relative PATH entries are skipped: they would let a repository supply the program. */
export function findProgram(name: string, env: Env): string | undefined {
  const folders = (env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, name)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function modelProblem(player: Player, env: Env): string | undefined {
  try {
    chooseModel(player, env);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}
