import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { findProcesses, isAlive, killProcesses, MARK, MARK_LIMIT, sendSignal, waitUntil } from "./processes.ts";
import { type Reaper, startReaper } from "./reaper.ts";
import type { Launch, Running } from "./sandbox.ts";

export type Exit = Awaited<Running["exited"]>;
export type Program = Omit<Launch, "confinement">;

export const NOT_STARTED: Exit = { code: 127, signal: null };

export interface Started {
  child: ChildProcessWithoutNullStreams;
  /** Of the child alone. */
  exit: Promise<Exit>;
  /** The child and all that it started. */
  find(): number[];
  /** Call it once all of them are gone: the system may then reuse their ids. */
  forget(): void;
}

let reaper: Reaper | undefined;

/** Variables with which a child that is started in another way also ends when this process dies. */
export function reapedEnvironment(): Record<string, string> {
  reaper ??= startReaper();
  return { [MARK]: reaper.nextMark() };
}

/** Starts a marked program in a session of its own, out of reach of the terminal's Ctrl+C. */
export function startProgram({ command, args, cwd, env }: Program, pipes = 3): Started {
  reaper ??= startReaper();
  const mark = reaper.nextMark();
  const options = { cwd, env: { ...env, [MARK]: mark }, detached: true, stdio: Array<"pipe">(pipes).fill("pipe") };
  const child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
  // A program may exit without reading its input.
  child.stdin.on("error", () => {});
  const exit = new Promise<Exit>((resolve) => {
    child.on("exit", (code, signal) => resolve({ code, signal }));
    child.on("error", () => resolve(NOT_STARTED));
  });
  const { pid } = child;
  if (pid === undefined) return { child, exit, find: () => [], forget: () => {} };
  return { child, exit, find: () => findProcesses({ mark, groups: [pid] }), forget: reaper.watch(pid) };
}

/** Sends each process SIGTERM, once, and kills what is left after `graceMs`. True if any had to be forced. */
export async function terminate(find: () => number[], graceMs: number): Promise<boolean> {
  const asked = find().filter((pid) => sendSignal(pid, "SIGTERM"));
  const left = await waitUntil(() => !asked.some(isAlive), graceMs);
  await killProcesses(find);
  return !left;
}

/** Runs a program where the system has no process namespace, so that what it started has to be searched for. */
export function launchTracked(program: Program): Running {
  // Through a shell, a program that cannot start says why on stderr, as it does in a sandbox.
  const script = `${MARK_LIMIT}; cd -- "$0" || exit 127; exec "$@"`;
  const args = ["-c", script, program.cwd, program.command, ...program.args];
  const { child, exit, find, forget } = startProgram({ command: "/bin/sh", args, cwd: "/", env: program.env });
  let stopping: Promise<boolean> | undefined;
  let isOver = false;
  const exited = exit.then(async (result) => {
    isOver = true;
    await (stopping ?? killProcesses(find));
    forget();
    return result;
  });
  return {
    child,
    exited,
    async stop(graceMs) {
      const forced = isOver && !stopping ? false : terminate(find, graceMs);
      if (forced) stopping ??= forced;
      await exited;
      return forced;
    },
  };
}
