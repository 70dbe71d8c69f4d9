import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import type { Socket } from "node:net";
import path from "node:path";

/** Ends what this process launched, should it die without doing so itself. */
export interface Reaper {
  /** A mark for one launch. */
  nextMark(): string;
  /** Also ends this process group, until the returned function is called. */
  watch(group: number): () => void;
}

const PROCESSES = new URL(`./processes${path.extname(import.meta.url)}`, import.meta.url).href;
/** A shell waits for the pipe to close, as it takes far less memory than Node. Each line lists the live groups. */
const WAIT = 'while read -r line; do groups=$line; done; exec "$@" $groups';
const REAP = `
  const [module, mark, ...groups] = process.argv.slice(1);
  const { findProcesses, killProcesses } = await import(module);
  await killProcesses(() => findProcesses({ mark, groups: groups.map(Number) }));`;

export function startReaper(): Reaper {
  // With the six digits of a launch, it is a number that fits in a resource limit.
  const mark = `${randomInt(1e12, 9e12)}`;
  const args = ["-c", WAIT, "ropeteam-reaper", process.execPath, "--input-type=module", "-e", REAP, PROCESSES, mark];
  const child = spawn("/bin/sh", args, { cwd: "/", env: {}, detached: true, stdio: ["pipe", "ignore", "ignore"] });
  child.unref();
  // Launches still end their own processes if the reaper is lost.
  child.on("error", () => {});
  (child.stdin as Socket).unref().on("error", () => {});

  const groups = new Set<number>();
  const tell = (): void => void child.stdin.write(`${[...groups].join(" ")}\n`);
  let launches = 0;
  return {
    nextMark: () => mark + `${++launches % 1e6}`.padStart(6, "0"),
    watch(group) {
      groups.add(group);
      tell();
      return () => {
        groups.delete(group);
        tell();
      };
    },
  };
}
