// Runs a team through the built command, kills parts of it, and plays the user who comes back to it. Linux only.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { waitUntil } from "../../src/workspace/processes.ts";
import { dice as diceFrom } from "../simulation/dice.ts";
import { commandOf, descendants, listProcesses, quietly, worksIn } from "./processes.ts";

const BIN = path.resolve(import.meta.dirname, "../../bin/ropeteam.js");
const PROJECT = path.resolve(import.meta.dirname, "../fixtures/chaos");
const RUN = ["run", "Survive.", "--preset", "chaos", "--name", "chaos", "--agent", "exec:sh agent.sh", "--yes"];
/** `everything` is the conductor with all that it started, as in a power cut. */
const VICTIMS = ["conductor", "conductor", "everything", "agent", "agent", "check", "check", "git"];
const COMMANDS = { agent: /bwrap .*sh agent\.sh/, check: /sh check\.sh|touch installed/, git: /^git / };
const LONGEST_RUN_MS = 300_000;

/**
 * Kills up to `kills` times, at most `gapMs` apart, and throws if a guarantee is broken. Gives the final tree, and a
 * count of the kills and of what the user had to do. The seed fixes the victims and the delays, but not the timing.
 */
export async function chaosTeam({ seed = 0, kills = 0, gapMs = 0 } = {}) {
  const dice = diceFrom(seed);
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "chaos-")));
  const cwd = path.join(root, "project");
  const env = {
    PATH: `${path.dirname(process.execPath)}:${process.env.PATH}`,
    HOME: root,
    ROPETEAM_HOME: `${root}/state`,
  };
  const git = (...args) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  fs.cpSync(PROJECT, cwd, { recursive: true });
  git("init", "-qb", "main");
  git("add", "-A");
  git("-c", "user.name=Scratch", "-c", "user.email=scratch@example.com", "commit", "-qm", "Start");

  const counts = {};
  const count = (what) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  const seen = new Set();
  let killed = 0;

  function start(...args) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env, timeout: LONGEST_RUN_MS, killSignal: "SIGUSR2" });
    const exited = new Promise((resolve) => child.on("exit", (code, signal) => resolve(signal ?? code)));
    return { child, ended: Promise.all([exited, text(child.stdout), text(child.stderr)]) };
  }

  /** Only ever the conductor that this run started, and what descends from it. */
  function targets(victim, conductor) {
    const all = listProcesses();
    const family = descendants(conductor, all);
    for (const { key } of family) seen.add(key);
    if (victim === "conductor") return [conductor];
    if (victim === "everything") return [conductor, ...family.map(({ pid }) => pid)];
    const heads = family.filter(({ pid, parent }) => parent === conductor && COMMANDS[victim].test(commandOf(pid)));
    const candidates = heads.flatMap((head) => [head, ...descendants(head.pid, all)]);
    // The stray that each script starts is there to be left behind.
    const working = candidates.filter(({ pid }) => !commandOf(pid).startsWith("sleep 600"));
    return working.length > 0 ? [dice.pick(working).pid] : [];
  }

  async function disturb(child) {
    const lives = () => child.exitCode === null && child.signalCode === null && !child.killed;
    while (killed < kills && lives()) {
      const victim = dice.pick(VICTIMS);
      await sleep(dice.below(gapMs));
      let pids = [];
      await waitUntil(() => {
        pids = lives() ? targets(victim, child.pid) : [];
        return pids.length > 0 || !lives();
      }, gapMs);
      if (!pids.filter((pid) => quietly(() => process.kill(pid, "SIGKILL"))).length) continue;
      killed++;
      count(`killed ${victim}`);
      if (pids.includes(child.pid)) return;
    }
  }

  let tip = git("rev-parse", "HEAD");
  function checkBranch() {
    const now = git("for-each-ref", "--format=%(objectname)", "refs/heads/ropeteam/chaos") || tip;
    assert.equal(git("merge-base", tip, now), tip, "The team branch lost a commit.");
    assert.doesNotMatch(git("log", "-p", `${tip}..${now}`), /^\+(broken|<{7})/m, "Failing work landed.");
    tip = now;
  }

  try {
    for (let next = RUN, rounds = 0; next; rounds++) {
      assert.ok(rounds < 3 * kills + 3, "The team gets nowhere.");
      const { child, ended } = start(...next, "--json");
      const [[code, stdout, stderr]] = await Promise.all([ended, disturb(child)]);
      checkBranch();
      const view = code !== "SIGKILL" && stdout ? JSON.parse(stdout) : undefined;
      next = ["resume", "chaos"];
      if (code === "SIGKILL") continue;
      if (code === 0) next = undefined;
      else if (/has no teams/.test(stderr)) next = RUN;
      else if (view?.status === "failed") {
        count("retried a failed task");
        next = ["retry", "chaos"];
      } else if (view?.status === "waiting") {
        for (const { id, kind } of view.questions) {
          count(`answered a question (${kind})`);
          const [answered, , why] = await start("answer", "chaos", id, kind === "limit" ? "yes" : "retry").ended;
          assert.equal(answered, 0, why);
        }
      } else {
        assert.match(stderr, /^Error: git .*SIGKILL/m, `It ended with ${code}: ${stderr}`);
        count("ran a command again after its git was killed");
      }
    }
    const landed = git("log", "--format=%(trailers:key=Ropeteam-Task,valueonly)", "main..ropeteam/chaos").split(/\n+/);
    assert.deepEqual(landed.sort(), ["chaos/last", "chaos/left", "chaos/right", "chaos/sloppy"]);
    assert.equal(git("status", "--porcelain", "--ignored"), "");
    git("fsck", "--no-dangling");
    const left = () => listProcesses().filter(({ pid, key }) => seen.has(key) || worksIn(root, pid));
    await waitUntil(() => left().length === 0, 20_000);
    assert.deepEqual(
      left().map(({ pid }) => commandOf(pid)),
      [],
      "Processes are left.",
    );
    const files = git("ls-tree", "-r", "ropeteam/chaos");
    const tree = git("rev-parse", "ropeteam/chaos^{tree}");
    assert.doesNotMatch(files, /\.lost$/m, "A member lost its files.");
    fs.rmSync(root, { recursive: true });
    return { tree, killed, counts };
  } catch (error) {
    throw new Error(`Seed ${seed}, kept in ${root}: ${error.message}`, { cause: error });
  }
}
