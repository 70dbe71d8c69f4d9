import path from "node:path";
import { runCommand } from "../../src/workspace/command.ts";
import { cleanEnvironment } from "../../src/workspace/environment.ts";
import { openSandbox } from "../../src/workspace/open-sandbox.ts";
import { scratchFolder } from "./scratch-folder.ts";

/** Runs a command as a check runs: only `cwd`, `writable` and a temporary folder can be written. */
export async function runIn(cwd, command, { sandbox = true, env = {}, programs = [], writable = [], ...more } = {}) {
  const tmp = scratchFolder();
  const PATH = [...[process.execPath, ...programs].map((file) => path.dirname(file)), process.env.PATH].join(":");
  const request = {
    command,
    cwd,
    env: { ...cleanEnvironment(process.env, tmp), PATH, TMPDIR: tmp, ...env },
    confinement: { writable: [cwd, tmp, ...writable], readable: [], hidden: [] },
    timeoutMs: 100_000,
    ...more,
  };
  return runCommand(await openSandbox(sandbox), request, new AbortController().signal);
}
