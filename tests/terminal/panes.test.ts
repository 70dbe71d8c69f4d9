import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { done, scratchTeam } from "../support/team.ts";
import { eventually, openTerminal, runOf } from "./tmux.ts";

/** Its members wait for the user, and finish on the word "finish". */
const waitingTeam = (names, config = {}) =>
  scratchTeam({
    config,
    tasks: names.map((id) => ({ id })),
    play: ({ news }) => (news.includes("Now finish") ? [done] : new Promise(() => {})),
  });

test("each member gets a pane that steers it, and the panes close with the team", async (context) => {
  const team = await waitingTeam(["ada", "bob"], { teammateMode: "auto" });
  const terminal = openTerminal(context, team, { columns: 160 });
  terminal.start(runOf(team));
  await eventually(() => terminal.panes()).toHaveLength(3);
  const [, ...panes] = terminal.panes();
  for (const [index, name] of ["ada", "bob"].entries()) {
    await terminal.sees(new RegExp(`${name} {2}working[\\s\\S]*To ${name} ›`), panes[index]);
    await eventually(() => team.cuesOf(name)).toHaveLength(1);
    terminal.tmux("send-keys", "-t", panes[index], "Escape");
    await terminal.sees(/interrupted/, panes[index]);
    terminal.enter(`Now finish, ${name}`, panes[index]);
  }
  await terminal.sees(/Team scratch complete[\s\S]*exit 0/);
  expect(team.cuesOf("bob").at(-1).news).toContain("Now finish, bob");
  expect(terminal.panes()).toHaveLength(1);
});

test("a small window and a missing tmux are explained, and outside tmux the panes get a session", async (context) => {
  const team = await waitingTeam(["ada", "bob", "cy"]);
  const terminal = openTerminal(context, team, { columns: 120, rows: 14 });
  await team.cli(...runOf(team, "--detach"));
  const attach = ["attach", "--teammate-mode", "tmux"];
  async function leave() {
    terminal.press("C-d");
    await terminal.sees(/exit 0/);
  }

  terminal.start(attach);
  await terminal.sees(/too small for 1 of 3 panes/);
  expect(terminal.panes()).toHaveLength(3);
  await leave();
  expect(terminal.panes()).toHaveLength(1);

  terminal.start(attach, `PATH=${terminal.folder}`);
  await terminal.sees(/tmux is not installed/);
  await leave();

  const socket = path.join(terminal.folder, `tmux-${process.getuid()}`, "default");
  const outside = (...args) =>
    spawnSync("tmux", ["-S", socket, ...args], { env: terminal.env, encoding: "utf8" }).stdout;
  onTestFinished(() => void (fs.existsSync(socket) && outside("kill-server")));
  terminal.start(attach, "env -u TMUX -u TMUX_PANE");
  await terminal.sees(/tmux attach -t ropeteam-scratch/);
  expect(outside("list-panes", "-a").trim().split("\n")).toHaveLength(4);
  terminal.press("C-c", "C-c");
  await terminal.sees(/Team scratch stopped[\s\S]*exit 130/);
  expect(outside("list-panes", "-a")).toBe("");
});
