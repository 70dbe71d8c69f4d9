import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** The variable that every launched program carries, and hands on to what it starts. */
export const MARK = "ROPETEAM_LAUNCH";

/**
 * Shell commands that also put the mark, a number, in the limit on file locks. Linux enforces that limit nowhere, and
 * it survives `env -i`, `setsid` and closed descriptors. Bash calls it `-x`, and dash `-w`.
 */
export const MARK_LIMIT = `{ ulimit -S -x "$${MARK}" || ulimit -S -w "$${MARK}"; } 2>/dev/null`;

/** The processes whose mark starts with `mark` or that are in one of `groups`, and their descendants. */
export interface Family {
  mark: string;
  groups: number[];
}

interface Entry {
  pid: number;
  parent: number;
  group: number;
  environment: string;
  lockLimit?: string;
}

const KILL_WAIT_MS = 5000;

export function findProcesses({ mark, groups }: Family): number[] {
  const all = process.platform === "linux" ? listProc() : listPs();
  const children = Map.groupBy(all, (entry) => entry.parent);
  const isMarked = (it: Entry): boolean =>
    it.environment.includes(`${MARK}=${mark}`) || !!it.lockLimit?.startsWith(mark);
  const found = new Set(all.filter((it) => groups.includes(it.group) || isMarked(it)));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found].map((entry) => entry.pid);
}

/** Kills until none is left, since a process can fork between the search and the signal. */
export async function killProcesses(find: () => number[]): Promise<void> {
  for (let pids = find(); pids.length > 0; pids = find()) {
    const killed = pids.filter((pid) => sendSignal(pid, "SIGKILL"));
    if (killed.length === 0 || !(await waitUntil(() => !killed.some(isAlive), KILL_WAIT_MS))) return;
  }
}

/** False if the process is gone, or is another user's. */
export function sendSignal(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export function isAlive(pid: number): boolean {
  return process.platform === "linux" ? readStat(pid) !== undefined : sendSignal(pid, 0);
}

/** The system gives no event for the end of a process that is not a child. False if the time ran out. */
export async function waitUntil(condition: () => boolean, ms: number): Promise<boolean> {
  const end = performance.now() + ms;
  for (let pause = 1; !condition(); pause = Math.min(pause * 2, 50)) {
    if (performance.now() >= end) return false;
    await sleep(pause);
  }
  return true;
}

function listProc(): Entry[] {
  return readdirSync("/proc")
    .map(Number)
    .flatMap((pid) => {
      const stat = pid ? readStat(pid) : undefined;
      if (!stat) return [];
      const lockLimit = /^Max file locks +(\d+)/m.exec(readProc(pid, "limits"))?.[1];
      return [{ pid, ...stat, environment: readProc(pid, "environ"), lockLimit }];
    });
}

function readStat(pid: number): { parent: number; group: number } | undefined {
  const text = readProc(pid, "stat");
  const [state, parent, group] = text.slice(text.lastIndexOf(")") + 2).split(" ");
  return state && state !== "Z" ? { parent: Number(parent), group: Number(group) } : undefined;
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

function listPs(): Entry[] {
  const args = ["-axEww", "-o", "pid=,ppid=,pgid=,state=,command="];
  const table = execFileSync("/bin/ps", args, { encoding: "utf8", maxBuffer: Infinity });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ](.*)$/gm)].map(
    ([, pid, parent, group, environment = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      environment,
    }),
  );
}
