// Ropeteam as a user runs it: the built command in a process of its own, with its sandbox and its journal on disk.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Script } from "../../src/testing/index.ts";
import { inTime, MODEL, onStage, put, type Stage } from "./stage.ts";

const BIN = path.resolve(import.meta.dirname, "../../bin/ropeteam.js");

export type Agent = "builtin" | "claude";

export interface Team {
  agent: Agent;
  /** Without them, the shipped preset `lead` runs. */
  tasks?: object[];
  check?: string;
  maxAgents?: number;
}

export interface Running extends Stage {
  pid: number;
  /** Resolves when the team is complete. */
  complete: Promise<void>;
}

export function withTeam<Result>(
  team: Team,
  script: Script,
  use: (running: Running) => Promise<Result>,
): Promise<Result> {
  const { agent, tasks, check, maxAgents } = team;
  return onStage(script, async (stage) => {
    const { root, cwd, model } = stage;
    if (tasks) put(cwd, ".ropeteam/presets/scene.yaml", JSON.stringify({ tasks }));
    const args = [
      ...["run", "Play the scene.", "--name", "scene", "--yes", "--no-feedback", "--preset", tasks ? "scene" : "lead"],
      ...["--agent", agent, "--model", `anthropic/${MODEL}`, "--base-url", model.url],
      ...(check ? ["--test", check] : []),
      ...(maxAgents ? ["--max-agents", `${maxAgents}`] : []),
    ];
    const env = { ...stage.env, ROPETEAM_HOME: path.join(root, "state") };
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
    let said = "";
    child.stderr.on("data", (text) => {
      said += text;
    });
    const exited = once(child, "exit");
    const complete = exited.then(([code]) => (code === 0 ? undefined : Promise.reject(new Error(said))));
    const failed = complete.then(() => new Promise<never>(() => {}));
    try {
      const result = use({ ...stage, pid: child.pid ?? 0, complete });
      return await inTime(Promise.race([result, failed]), () => `Ropeteam is stuck:\n${said}`);
    } finally {
      child.kill("SIGINT");
      await exited;
    }
  });
}
