import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { Refusal } from "../../src/core/refusal.ts";
import { planTeam, type TeamRequest } from "../../src/planning/plan-team.ts";

type Files = Record<string, string | Buffer | object>;

export const PRESET = ".ropeteam/presets/trial.yaml";
export const CONFIG = ".ropeteam/config.yaml";
export const USER_CONFIG = "../home/.config/ropeteam/config.yaml";

export const tasks = (...list: object[]) => ({ [PRESET]: { tasks: list } });
export const work = (id: string | number, more = {}) => ({ id, role: "engineer", ...more });

/** A committed project with a home folder beside it. Objects are written as YAML, or as JSON to `.json` files. */
export function project(files: Files = {}) {
  const top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "plan-")));
  onTestFinished(() => fs.rmSync(top, { recursive: true, force: true }));
  const cwd = path.join(top, "repo");
  const env = { HOME: path.join(top, "home"), PATH: process.env.PATH };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd,
      env,
      encoding: "utf8",
    }).trim();
  const put = (more: Files) => {
    for (const [name, content] of Object.entries(more)) {
      const file = path.join(cwd, name);
      const write = name.endsWith(".json") ? JSON.stringify : stringify;
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : write(content));
    }
  };
  const commit = () => {
    git("add", "-A");
    git("commit", "-qm", "Change");
    return git("rev-parse", "HEAD");
  };
  put({ "src/one.js": "", ...tasks(work("a")), ...files });
  git("init", "-qb", "main");
  const head = commit();
  const plan = (request: Partial<TeamRequest> = {}) =>
    planTeam({ cwd, env, goal: "Add a rate limiter", preset: "trial", agent: "exec:true", ...request });
  const refusal = (request: Partial<TeamRequest> = {}) =>
    plan(request).then(
      () => "not refused",
      (error) => (error instanceof Refusal ? error.message.replaceAll(`${cwd}/`, "") : Promise.reject(error)),
    );
  return { cwd, env, head, git, put, commit, plan, refusal };
}
