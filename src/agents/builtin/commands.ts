import { refuse } from "../../core/refusal.ts";
import { runCommand } from "../../workspace/command.ts";
import { type OwnTool, type Place, parameters } from "./tool.ts";

const DEFAULT_SECONDS = 600;
const MOST_SECONDS = 3600;

export const Bash: OwnTool<{ command: string; timeout_seconds?: number }> = {
  description:
    "Runs a bash command in a new shell in your workspace. Background processes end with it, so start a server " +
    `and use it in one command. It is stopped after ${DEFAULT_SECONDS} seconds by default.`,
  parameters: parameters({ command: "string" }, { timeout_seconds: "integer" }),
  request: ({ command }) => ({ command }),
  run: ({ command, timeout_seconds }, place, signal) => runScript(command, place, signal, timeout_seconds),
};

export const Grep: OwnTool<{ pattern: string; path?: string }> = {
  description: "Finds the lines that match an extended regular expression. `path` is a file, a folder or a glob.",
  parameters: parameters({ pattern: "string" }, { path: "string" }),
  run({ pattern, path }, place, signal) {
    const env = { ...place.env, PATTERN: pattern, WHERE: path || "." };
    return runScript('git grep --untracked -InE -e "$PATTERN" -- "$WHERE" || [ $? = 1 ]', { ...place, env }, signal);
  },
};

export const Glob: OwnTool<{ pattern: string }> = {
  description: "Lists the files that match a glob, such as src/**/*.ts.",
  parameters: parameters({ pattern: "string" }),
  run({ pattern }, place, signal) {
    const env = { ...place.env, PATTERN: pattern };
    return runScript('git ls-files -co --exclude-standard -- ":(glob)$PATTERN"', { ...place, env }, signal);
  },
};

async function runScript(script: string, place: Place, signal: AbortSignal, timeout = 0): Promise<string> {
  const seconds = timeout > 0 ? Math.min(timeout, MOST_SECONDS) : DEFAULT_SECONDS;
  // The script goes by stdin, because an argument holds only 128 KB.
  const command = { ...place, command: `exec bash -c 'eval "$(cat)"'`, stdin: script, timeoutMs: seconds * 1000 };
  const { ending, exitCode, output } = await runCommand(place.sandbox, command, signal);
  if (ending === "passed") return output || "[No output]";
  return refuse(
    `${output}\n[${ending === "timed-out" ? `Stopped after ${seconds} seconds` : `Exit ${exitCode ?? "by signal"}`}]`,
  );
}
