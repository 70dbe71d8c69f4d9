import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { planTeam, type TeamRequest } from "../../src/planning/plan-team.ts";
import { createTeam } from "../../src/team/create.ts";
import type { TeamFolder } from "../../src/team/folders.ts";

export interface Project {
  cwd: string;
  env: Record<string, string | undefined>;
  /** Records a team whose preset is `tasks`, engineers unless they say otherwise. */
  team(tasks: object[], request?: Partial<TeamRequest>): Promise<TeamFolder>;
}

/** Runs `use` on a scratch repository that holds `files`. */
export async function withProject<Value>(
  files: Record<string, string>,
  use: (project: Project) => Promise<Value>,
): Promise<Value> {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "ropeteam-bench-")));
  const cwd = path.join(root, "project");
  const env = { PATH: process.env.PATH, HOME: root, ROPETEAM_HOME: path.join(root, "state") };
  let teams = 0;
  async function team(tasks: object[], request = {}): Promise<TeamFolder> {
    const preset = path.join(root, "bench.yaml");
    writeFileSync(preset, JSON.stringify({ tasks: tasks.map((task) => ({ role: "engineer", do: "Work.", ...task })) }));
    return createTeam(await planTeam({ cwd, env, goal: "Work.", name: `bench-${++teams}`, preset, ...request }), env);
  }
  try {
    for (const [file, text] of Object.entries({ "README.md": "A scratch project.\n", ...files })) {
      mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      writeFileSync(path.join(cwd, file), text);
    }
    const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      [...identity, "commit", "-qm", "Start"],
    ])
      execFileSync("git", args, { cwd, env });
    return await use({ cwd, env, team });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export function round(value: number, digits = 2): number {
  return Number(value.toFixed(digits));
}
