// A real terminal for tests: a private tmux server, with a shell in the scratch project.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { shellQuote } from "../../src/workspace/shell-quote.ts";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { BIN } from "../support/team.ts";

export const eventually = (read) => expect.poll(read, { timeout: 40_000, interval: 100 });

/** A folder for PATH whose `ropeteam` is the build. */
export function commandFolder() {
  const folder = scratchFolder({});
  const script = `#!/bin/sh\nexec ${shellQuote(process.execPath)} ${shellQuote(BIN)} "$@"\n`;
  fs.writeFileSync(path.join(folder, "ropeteam"), script, { mode: 0o755 });
  return folder;
}

export function openTerminal(context, team, { columns = 110, rows = 32, shell = ["sh"] } = {}) {
  const program = needProgram(context, "tmux");
  const folder = commandFolder();
  const env = {
    ...team.env,
    PATH: [folder, path.dirname(program), team.env.PATH].join(path.delimiter),
    // Where a session that the command starts by itself puts its socket.
    TMUX_TMPDIR: folder,
    PS1: "$ ",
  };
  const socket = ["-u", "-f", "/dev/null", "-S", path.join(folder, "socket")];
  const tmux = (...args) => execFileSync(program, [...socket, ...args], { cwd: team.cwd, env, encoding: "utf8" });
  const main = tmux("new-session", "-dP", "-F", "#{pane_id}", "-x", columns, "-y", rows, "env", ...shell).trim();
  onTestFinished(async () => {
    spawnSync(program, [...socket, "kill-server"], { env });
    await team.cli("stop");
  });
  const raw = path.join(folder, "raw");
  tmux("pipe-pane", "-t", main, `cat > ${shellQuote(raw)}`);

  const screen = (pane = main) => tmux("capture-pane", "-p", "-J", "-t", pane);
  const press = (...keys) => tmux("send-keys", "-t", main, ...keys);
  function enter(text, pane = main) {
    tmux("send-keys", "-t", pane, "-l", "--", text);
    tmux("send-keys", "-t", pane, "Enter");
  }
  return {
    env,
    folder,
    tmux,
    screen,
    press,
    enter,
    /** Runs the command, and then prints `exit N`. */
    start: (args, before = "") => enter(`clear; ${before} ropeteam ${args.map(shellQuote).join(" ")}; echo "exit $?"`),
    sees: (pattern, pane = main) => eventually(() => screen(pane)).toMatch(pattern),
    /** Every byte that the terminal was sent. */
    received: () => fs.readFileSync(raw, "utf8"),
    property: (name) => tmux("display-message", "-p", "-t", main, `#{${name}}`).trim(),
    panes: () => tmux("list-panes", "-F", "#{pane_id}").trim().split("\n"),
    resize: (width, height) => tmux("resize-window", "-x", width, "-y", height),
  };
}

export const runOf = (team, ...more) => ["run", "Try it.", "--preset", "scratch", ...team.flags, ...more];

/** A model call that does not return until it is let go, or the test ends. */
export function held() {
  const { promise, resolve } = Promise.withResolvers();
  onTestFinished(() => resolve());
  return { until: promise, release: resolve };
}
