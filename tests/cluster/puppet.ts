import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

export const tool = (name, input) => `ropeteam tool ${name} '${JSON.stringify(input)}'`;
export const DONE = tool("report", { status: "DONE", summary: "Did it." });

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 50 });

/**
 * An `exec:` agent that runs the shell script that `play(turn)` gives. It asks over a socket file, which reaches into
 * any network namespace. `turn.n` counts a task's turns from 1.
 */
export async function openPuppet(context, play) {
  const curl = needProgram(context, "curl");
  const socket = path.join(scratchFolder(), "puppet");
  const turns = [];
  const server = http.createServer(async (request, response) => {
    const [task, role, worker, cwd, tmp] = request.headers.turn.split("|");
    const n = turns.filter((turn) => turn.task === task && turn.role === role).length + 1;
    const turn = { task, role, worker, cwd, tmp, n, prompt: await text(request), at: performance.now() };
    turns.push(turn);
    response.end((await play(turn)) ?? DONE);
  });
  await once(server.listen(socket), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const header = "turn: $ROPETEAM_TASK|$ROPETEAM_ROLE|$WORKER|$PWD|$TMPDIR";
  return {
    agent: `exec:sh -ec "$(${curl} -s --noproxy '*' --unix-socket ${socket} -H "${header}" --data-binary @- http://puppet/)"`,
    turns,
    turnOf: (task, n = 1) => until(() => turns.find((turn) => turn.task === task && turn.n === n)),
  };
}

/** A line of script that waits for the file `gateOf(turn)`. */
export const GATE = 'until [ -e "$TMPDIR/go" ]; do sleep 0.05; done; rm "$TMPDIR/go"';
export const gateOf = (turn) => path.join(turn.tmp, "go");

/** Whether the conductor holds a snapshot of the member's that has the file. */
export function savedBy(team, member, file) {
  const store = path.join(team.folder().dir, "repo-0/store.git");
  const args = ["--git-dir", store, "log", `--glob=refs/saved/${member}`, "--format=%H", "--", file];
  return execFileSync("git", args, { encoding: "utf8", stdio: "pipe" }) !== "";
}
