import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { CLI } from "../executor/tool-shim.ts";
import { addressFile, readAddress } from "./address.ts";
import type { TeamFolder } from "./folders.ts";
import { isLocked } from "./lock.ts";
import { readState } from "./read.ts";

const BAD_INPUT = 2;

/** Conducts the team in a process of its own, which outlives this one and waits for the user's answers. */
export async function detachTeam(folder: TeamFolder, env: Env): Promise<void> {
  if (isLocked(folder)) return;
  const { root, team } = readState(folder).plan;
  rmSync(addressFile(folder), { force: true });
  const logFile = path.join(folder.dir, "conductor.log");
  const log = openSync(logFile, "w");
  const child = spawn(process.execPath, [CLI, "resume", team, "--wait"], {
    cwd: root,
    env: { ...env, ROPETEAM_HOME: folder.home },
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  while (child.exitCode === null && child.signalCode === null && !(await readAddress(folder))) await sleep(20);
  if (child.exitCode === BAD_INPUT)
    refuse(
      readFileSync(logFile, "utf8")
        .replace(/^Error: /, "")
        .trim(),
    );
}
