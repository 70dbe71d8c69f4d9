import { MAXIMUM } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import { type OwnTool, type Place, parameters } from "./tool.ts";

const DEFAULT_SECONDS = 600;
const MOST_SECONDS = 3600;
const STOP_GRACE_MS = 500;

export const Bash: OwnTool<{ command: string; timeout_seconds?: number }> = {
  description:
    "Runs a bash command in a new shell in your workspace. Background processes end with it, so start a server " +
    `and use it in one command. It is stopped after ${DEFAULT_SECONDS} seconds by default.`,
  parameters: parameters({ command: "string" }, { timeout_seconds: "integer" }),
  request: ({ command }) => ({ command }),
  run: ({ command, timeout_seconds }, place, signal) => runScript(command, [], place, signal, timeout_seconds),
};

export const Grep: OwnTool<{ pattern: string; path?: string }> = {
  description: "Finds the lines that match an extended regular expression. `path` is a file, a folder or a glob.",
  parameters: parameters({ pattern: "string" }, { path: "string" }),
  run: ({ pattern, path }, place, signal) =>
    runScript('git grep --untracked -InE -e "$1" -- "$2" || [ $? = 1 ]', [pattern, path || "."], place, signal),
};

export const Glob: OwnTool<{ pattern: string }> = {
  description: "Lists the files that match a glob, such as src/**/*.ts.",
  parameters: parameters({ pattern: "string" }),
  run: ({ pattern }, place, signal) =>
    runScript('git ls-files -co --exclude-standard -- ":(glob)$1"', [pattern], place, signal),
};

async function runScript(
  script: string,
  args: string[],
  { sandbox, ...place }: Place,
  signal: AbortSignal,
  timeout = 0,
): Promise<string> {
  // The script goes by stdin, because an argument holds only 128 KB.
  const running = sandbox.launch({ ...place, command: "bash", args: ["-c", 'eval "$(cat)" 2>&1', "bash", ...args] });
  const { stdin, stdout, stderr } = running.child;
  stdin.end(script);
  const half = MAXIMUM.outputBytes / 2;
  let head = "";
  let tail = "";
  let length = 0;
  for (const stream of [stdout, stderr]) {
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      const room = half - head.length;
      head += chunk.slice(0, room);
      tail = (tail + chunk.slice(room)).slice(-half);
      length += chunk.length;
    });
  }
  const seconds = timeout > 0 ? Math.min(timeout, MOST_SECONDS) : DEFAULT_SECONDS;
  let stopped: string | undefined;
  const stop = (reason: string): void => {
    stopped ??= reason;
    void running.stop(STOP_GRACE_MS);
  };
  const interrupt = (): void => stop("Interrupted");
  const timer = setTimeout(stop, seconds * 1000, `Stopped after ${seconds} seconds`);
  signal.addEventListener("abort", interrupt);
  const { code, signal: killer } = await running.exited;
  clearTimeout(timer);
  signal.removeEventListener("abort", interrupt);
  const output = length > 2 * half ? `${head}\n[${length - 2 * half} characters left out]\n${tail}` : head + tail;
  if (stopped || code !== 0) refuse(`${output}\n[${stopped ?? `Exit ${code ?? killer}`}]`);
  return output || "[No output]";
}
