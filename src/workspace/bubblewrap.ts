import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { NOT_STARTED, type Program, startProgram, terminate } from "./launch.ts";
import { accessTo, type PathRule, resolveLinks } from "./path-rules.ts";
import { isAlive, killProcesses, waitUntil } from "./processes.ts";
import type { Running } from "./sandbox.ts";

const ISOLATION = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session"],
  // Root would otherwise keep the right to undo the mounts.
  ...["--cap-drop", "ALL"],
];
const START_WAIT_MS = 2000;

/** The child is bubblewrap's monitor. Its own child is the first process of the namespace, and starts the program. */
export function launchInBubblewrap(bwrap: string, program: Program, rules: PathRule[]): Running {
  const options = [...ISOLATION, ...mounts(rules), "--chdir", resolveLinks(program.cwd), "--json-status-fd", "3"];
  const args = [...options, "--", program.command, ...program.args];
  const { child, exit, find, forget } = startProgram({ command: bwrap, args, cwd: "/", env: program.env }, 4);

  const status: { "child-pid"?: number; "exit-code"?: number } = {};
  const lines = createInterface(child.stdio[3] as Readable);
  lines.on("line", (line) => Object.assign(status, parseStatus(line)));
  const statusRead = new Promise((resolve) => lines.on("close", resolve));
  const inside = (): number[] => find().filter((pid) => pid !== child.pid);
  const isEmpty = (): boolean => status["child-pid"] !== undefined && !isAlive(status["child-pid"]);

  let isOver = false;
  const exited = exit.then(async (result) => {
    isOver = true;
    // A monitor that is killed during set-up leaves its child behind.
    if (result.signal) await killProcesses(inside);
    await statusRead;
    if (status["child-pid"] && !(await waitUntil(isEmpty, 100))) await killProcesses(inside);
    forget();
    // Bubblewrap reports an exit code only for a program that it managed to start.
    return result.signal || status["exit-code"] !== undefined ? result : NOT_STARTED;
  });

  async function stop(graceMs: number): Promise<boolean> {
    await waitUntil(() => isOver || inside().length > 1, START_WAIT_MS);
    // The monitor ends the namespace when the program exits. Paused, it lets a shell's children finish too.
    child.kill("SIGSTOP");
    const forced = !isOver && (await terminate(inside, graceMs));
    child.kill("SIGCONT");
    await exited;
    return forced;
  }
  return { child, exited, stop };
}

function parseStatus(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return {}; // Cut short by the monitor's death.
  }
}

function mounts(all: PathRule[]): string[] {
  const rules = all.filter((rule) => existsSync(rule.path));
  const args: string[] = [];
  const emptied: string[] = [];
  for (const { path: file, access } of rules) {
    if (access !== "hidden") args.push(access === "writable" ? "--bind-try" : "--ro-bind-try", file, file);
    else if (accessTo(rules, path.dirname(file)) === "hidden") continue;
    else if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
      args.push("--tmpfs", file);
      emptied.push(file);
    } else args.push("--dev-bind", "/dev/null", file);
  }
  return [...args, ...links(rules, emptied), ...emptied.flatMap((folder) => ["--remount-ro", folder])];
}

/** Puts back the links in hidden folders through which paths were named. */
function links(rules: PathRule[], emptied: string[]): string[] {
  const args: string[] = [];
  const linked: string[] = [];
  for (const rule of rules.toSorted((a, b) => a.named.length - b.named.length)) {
    if (rule.access === "hidden" || rule.named === rule.path) continue;
    const outer = rules.findLast((it) => emptied.includes(it.path) && rule.named.startsWith(`${it.named}/`));
    const link = outer && path.join(outer.path, path.relative(outer.named, rule.named));
    if (!link || accessTo(rules, link) !== "hidden" || linked.some((made) => link.startsWith(`${made}/`))) continue;
    linked.push(link);
    args.push("--symlink", rule.path, link);
  }
  return args;
}
