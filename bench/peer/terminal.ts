// Claude Code's own agent teams run only in an interactive terminal, so they get a tmux server of their own.
import { execFileSync } from "node:child_process";
import path from "node:path";
import type { Script } from "../../src/testing/index.ts";
import { sendSignal } from "../../src/workspace/processes.ts";
import { familyOf } from "../coordination/memory.ts";
import { inTime, KEY, MODEL, onStage, put, type Stage } from "../coordination/stage.ts";

export interface Settings {
  mode: "in-process" | "tmux";
  toolSearch: boolean;
}

export interface Peer extends Stage {
  /** The process of each pane. */
  processes(): number[];
}

/** Starts a lead on `goal`, and ends the whole team once `use` has given its result. */
export function withPeer<Result>(
  { mode, toolSearch }: Settings,
  goal: string,
  script: Script,
  use: (peer: Peer) => Promise<Result>,
): Promise<Result> {
  return onStage(script, async (stage) => {
    const { root, cwd, model } = stage;
    const env = {
      ...stage.env,
      SHELL: "/bin/sh",
      TMPDIR: root,
      ANTHROPIC_BASE_URL: model.url,
      // Whatever else it would fetch ends on loopback too.
      HTTPS_PROXY: model.url,
      NO_PROXY: "127.0.0.1",
      CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: "1",
      ENABLE_TOOL_SEARCH: String(toolSearch),
    };
    const answered = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    };
    put(root, "home/.claude.json", JSON.stringify(answered));
    const tmux = (...args: string[]): string =>
      execFileSync("tmux", ["-S", path.join(root, "tmux"), "-f", "/dev/null", ...args], { cwd, env, encoding: "utf8" });
    const flags = ["--model", MODEL, "--teammate-mode", mode, "--permission-mode", "acceptEdits"];
    tmux("new-session", "-d", "-x", "250", "-y", "100", "claude", ...flags, goal);
    const processes = (): number[] => tmux("list-panes", "-a", "-F", "#{pane_pid}").trim().split("\n").map(Number);
    const server = Number(tmux("display-message", "-p", "#{pid}"));
    if (!(server > 1)) throw new Error("tmux did not give the id of its server.");
    try {
      return await inTime(use({ ...stage, processes }), () => `Claude Code is stuck:\n${tmux("capture-pane", "-p")}`);
    } finally {
      // Asked to hang up, it would still be writing to its home while that is removed.
      for (const pid of familyOf([server])) sendSignal(pid, "SIGKILL");
    }
  });
}
