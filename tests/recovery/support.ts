import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { done, scratchTeam, writeFile } from "../support/team.ts";

export const CHAIN = [{ id: "a" }, { id: "b", after: ["a"] }];
export const QUICK = { checks: { test: "test -e package.json" } };

/** Two tasks in a row, each of which writes a file. `between(team)` runs when the second is about to. */
export async function chainTeam(between = () => {}, more = {}) {
  let first = true;
  const team = await scratchTeam({
    tasks: CHAIN,
    config: QUICK,
    async play({ task }) {
      if (task === "b" && first) {
        first = false;
        await published(team);
        const instead = await between(team);
        if (Array.isArray(instead)) return instead;
      }
      return [writeFile(`${task}.txt`, task), done];
    },
    ...more,
  });
  return team;
}

async function published(team) {
  await vi.waitUntil(() => team.onBranch("a.txt"), { timeout: 30_000 });
}

export const landed = (team) => ["a.txt", "b.txt"].map((file) => team.onBranch(file));

export function sh(team, script, cwd = team.cwd) {
  return execFileSync("sh", ["-ec", script], { cwd, env: team.env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Where a member's files are. */
export async function workspaceOf(team, member) {
  const [{ workspaces }] = (await team.cli("saved", "--json")).json;
  return workspaces.find((each) => each.member === member)?.dir;
}

/** The text of every file under `dir` whose path `wanted` accepts. */
export function textUnder(dir, wanted = () => true) {
  const entries = fs.readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map(({ parentPath, name }) => path.join(parentPath, name)).filter(wanted);
  return files.map((file) => fs.readFileSync(file, "latin1")).join("\n");
}
