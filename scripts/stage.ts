// A scratch project with its dashboard open in Chromium, for the screenshot and the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Browser, chromium } from "playwright-core";
import type { Place } from "../src/team/folders.ts";
import { findProgram } from "../tests/support/programs.ts";

const ROOT = path.resolve(import.meta.dirname, "..");

export interface Stage {
  place: Place;
  /** The dashboard's address. */
  url: string;
  browser: Browser;
  close(): Promise<void>;
}

/** The project is the demo's, with `tasks` as its preset `checkout`. It needs the build. */
export async function openStage(tasks: object[]): Promise<Stage> {
  const executablePath = findProgram("chromium");
  if (!executablePath) throw new Error("This needs chromium on the PATH.");
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ropeteam-stage-")));
  const cwd = path.join(home, "shop");
  const env = { PATH: process.env.PATH, HOME: home, ROPETEAM_HOME: path.join(home, "state") };
  fs.cpSync(path.join(ROOT, "examples/demo"), cwd, { recursive: true });
  fs.mkdirSync(path.join(cwd, ".ropeteam/presets"), { recursive: true });
  fs.writeFileSync(path.join(cwd, ".ropeteam/presets/checkout.yaml"), JSON.stringify({ tasks }));
  fs.writeFileSync(path.join(home, ".gitconfig"), "[user]\nname = Ropeteam\nemail = demo@ropeteam.invalid\n");
  for (const args of ["init -qb main", "add .", "commit -qm Start"]) execFileSync("git", args.split(" "), { cwd, env });

  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-lcd-text"],
  });
  const server = spawn(process.execPath, [path.join(ROOT, "bin/ropeteam.js"), "web"], { cwd, env });
  const [url] = await once(server.stdout, "data");
  return {
    place: { cwd, env },
    url: String(url).trim(),
    browser,
    async close() {
      server.kill();
      await Promise.all([once(server, "exit"), browser.close()]);
      fs.rmSync(home, { recursive: true, force: true });
    },
  };
}
