import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { refuse } from "../../core/refusal.ts";
import type { Seat } from "../driver.ts";
import { findProgram } from "../installed.ts";
import { userHome } from "./home.ts";

const VERSION = "2.14.1";
const PACKAGE = `@agentclientprotocol/codex-acp@${VERSION}`;
/** The adapter is this one bundled file. Installing its package would also fetch a second Codex. */
const BUNDLE = "package/dist/index.js";
const SHA256 = "fad029f0229c40d5e471bdc011045fa28db80afcd41ff919dbf052a2768ce3cc";

const run = promisify(execFile);

/** The program that gives Codex the protocol: the user's own, or the pinned one, fetched on first use. */
export async function codexAdapter(seat: Seat, signal: AbortSignal): Promise<{ command: string; args: string[] }> {
  const installed = findProgram("codex-acp", seat.userEnv);
  if (installed) return { command: installed, args: [] };
  const cache = seat.userEnv.XDG_CACHE_HOME || path.join(userHome(seat), ".cache");
  const file = path.join(cache, "ropeteam", `codex-acp-${VERSION}.mjs`);
  if (!(await isGenuine(file))) {
    await download(file, seat.userEnv, signal).catch((error: Error) =>
      refuse(`Codex needs ${PACKAGE}, which could not be fetched: ${error.message}\nRun "npm install -g ${PACKAGE}".`),
    );
  }
  return { command: process.execPath, args: [file] };
}

/** Through npm, so that the user's registry and proxy apply. Away from the repository, so that its own do not. */
async function download(file: string, env: Seat["userEnv"], signal: AbortSignal): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  const cwd = await mkdtemp(`${file}.`);
  try {
    const { stdout } = await run("npm", ["pack", PACKAGE, "--ignore-scripts", "--loglevel=error"], {
      cwd,
      env,
      signal,
    });
    await run("tar", ["-xzf", stdout.trim(), BUNDLE], { cwd, env, signal });
    if (!(await isGenuine(path.join(cwd, BUNDLE)))) throw new Error("its checksum is not the pinned one.");
    await rename(path.join(cwd, BUNDLE), file);
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

async function isGenuine(file: string): Promise<boolean> {
  const bytes = await readFile(file).catch(() => "");
  return createHash("sha256").update(bytes).digest("hex") === SHA256;
}
