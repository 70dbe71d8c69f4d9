import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { realClock } from "../../src/conductor/clock.ts";
import { needProgram } from "../support/programs.ts";
import { done, report, scratchTeam, writeFile } from "../support/team.ts";
import { chaosTeam } from "./chaos.ts";
import { chainTeam, landed, QUICK, sh, workspaceOf } from "./support.ts";

const BRANCH = "ropeteam/scratch";
const PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now";
const DAY_MS = 86_400_000;
const halfDone = () => [writeFile("half.txt", "half"), report("BLOCKED")];

test("a team ends with the same tree, whatever is killed", async (context) => {
  needProgram(context, "bwrap");
  const began = performance.now();
  const { tree } = await chaosTeam();
  const ended = await chaosTeam({ seed: 1, kills: 8, gapMs: (performance.now() - began) / 8 });
  expect(ended.tree).toBe(tree);
  expect(ended.killed).toBeGreaterThan(0);
});

test.for([
  ["git gc --prune=now", PRUNE],
  ["its branch being deleted and pruned", `git branch -qD ${BRANCH}; ${PRUNE}`],
  ["its repository being made anew", "rm -rf .git; git init -q"],
])("a running team goes on by itself after %s", async ([, script]) => {
  const team = await chainTeam(() => sh(team, script));
  expect((await team.run()).status).toBe("complete");
  expect(landed(team)).toEqual(["a", "b"]);
  team.git("fsck");
});

test.for([
  ["moved", `git branch -f ${BRANCH} main`, /git branch -m/, `git branch -m ${BRANCH} mine; ${PRUNE}`],
  ["checked out", `git switch -q ${BRANCH}`, /git switch --detach/, "git switch -q --detach"],
])("a branch that the user has %s is left alone, and the stated remedy works", async ([, script, advice, remedy]) => {
  let before;
  const team = await chainTeam(() => {
    before = sh(team, `${script}; git rev-parse ${BRANCH}`);
  });
  expect(await team.run()).toMatchObject({ status: "waiting", questions: [{ text: expect.stringMatching(advice) }] });
  expect([team.git("rev-parse", BRANCH), team.git("status", "--porcelain")]).toEqual([before, ""]);
  sh(team, remedy);
  expect((await team.resume()).status).toBe("complete");
  expect([landed(team), team.cues.length]).toEqual([["a", "b"], 2]);
});

test("resume makes a complete team's deleted branch again", async () => {
  const team = await chainTeam();
  await team.run();
  sh(team, `git branch -qD ${BRANCH}; ${PRUNE}`);
  expect((await team.resume()).status).toBe("complete");
  expect(landed(team)).toEqual(["a", "b"]);
});

test("a team says when its project has moved, and goes on when it is back", async () => {
  const team = await chainTeam(() => fs.renameSync(team.cwd, `${team.cwd}-moved`));
  const { questions } = await team.run();
  expect(questions[0].text).toContain(`${team.cwd} has been moved or deleted`);
  const said = sh(team, `node ${path.resolve("bin/ropeteam.js")} resume 2>&1 || :`, `${team.cwd}-moved`);
  expect(said).toContain(`belongs to ${team.cwd}`);
  const store = /"landed" of (.+)\.$/.exec(said)[1];
  expect(sh(team, `git clone -qb landed ${store} rescued; cat rescued/?.txt`, team.env.HOME)).toBe("ab");
  fs.renameSync(`${team.cwd}-moved`, team.cwd);
  expect((await team.resume()).status).toBe("complete");
  expect(landed(team)).toEqual(["a", "b"]);
});

test.for([
  ["its files were deleted", "rm -r work"],
  ["all workspaces and their records were deleted", "rm -r ../../members"],
  ["a power cut tore the index", "truncate -s 20 index; touch index.lock"],
])("a member gets its work back after %s", async ([, damage]) => {
  const team = await chainTeam(halfDone);
  await team.run();
  sh(team, damage, path.dirname(await workspaceOf(team, "b")));
  await team.operate("answer", { question: "q1", text: "Go on." });
  expect((await team.resume()).status).toBe("complete");
  expect([...landed(team), team.onBranch("half.txt")]).toEqual(["a", "b", "half"]);
});

test("a task is not called done when its workspace was deleted under its report", async () => {
  const team = await chainTeam(async () => {
    const dir = await workspaceOf(team, "b");
    fs.writeFileSync(path.join(dir, "b.txt"), "b");
    fs.rmSync(dir, { recursive: true });
    return [done];
  });
  expect((await team.run()).status).toBe("complete");
  expect([landed(team), team.cues.at(-1).news]).toEqual([["a", "b"], expect.stringContaining("workspace was deleted")]);
});

test("a journal that is cut short or gone is refused, and nothing takes its team's work away", async () => {
  const team = await chainTeam(halfDone);
  await team.run();
  const { journal } = team.folder();
  const { size } = fs.statSync(journal);
  for (const length of [size - 100, size >> 1, 50, 0, undefined]) {
    if (length === undefined) fs.rmSync(journal);
    else fs.truncateSync(journal, length);
    await expect(team.resume()).rejects.toMatchObject({
      name: "Refusal",
      message: expect.stringMatching(/is damaged.*ropeteam saved/),
    });
  }
  await expect(team.create()).rejects.toThrow(/already a team/);
  expect((await team.cli("gc")).stdout).toContain("damaged");
  const [{ commits }] = (await team.cli("saved", "--json")).json;
  sh(team, /git fetch .*/.exec((await team.cli("saved")).stdout)[0]);
  expect(team.git("show", `${commits.find(({ member }) => member === "b").commit}:half.txt`)).toBe("half");
  expect(team.onBranch("a.txt")).toBe("a");
});

/** Its conductor was killed after the first task had landed. */
async function crashedTeam() {
  const team = await chainTeam(async () => {
    running.child.kill("SIGKILL");
    await running;
  });
  await team.create();
  const running = team.cli("resume");
  await running;
  return team;
}

test("when the journal's log is lost and the branch is ahead, no model is paid until the user has chosen", async () => {
  const team = await crashedTeam();
  fs.rmSync(`${team.folder().journal}-wal`);
  await expect(team.resume()).rejects.toThrow(/lost its last steps.*git branch -m/);
  expect([team.onBranch("a.txt"), team.cues.length]).toEqual(["a", 2]);
  team.git("branch", "-m", BRANCH, "kept");
  expect((await team.resume()).status).toBe("complete");
  expect(landed(team)).toEqual(["a", "b"]);
});

function shiftClock(ms) {
  const { now } = realClock;
  const spy = vi.spyOn(realClock, "now").mockImplementation(() => now() + ms);
  onTestFinished(() => spy.mockRestore());
}

test("the days between a crash and its resume use up no limit", async () => {
  const team = await crashedTeam();
  shiftClock(30 * DAY_MS);
  expect((await team.resume()).status).toBe("complete");
});

test.for([DAY_MS, -DAY_MS])("setting the clock by %i ms under a running team changes nothing", async (ms) => {
  onTestFinished(() => vi.useRealTimers());
  const team = await chainTeam(() => void vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms }));
  expect((await team.run()).status).toBe("complete");
});

test("a provider's wait does not grow when the clock is set back", async () => {
  const limited = { fault: { status: 429, retryAfter: 2 } };
  const team = await scratchTeam({ tasks: [{ id: "a" }], config: QUICK, play: ({ n }) => (n > 1 ? [done] : limited) });
  const stopping = new AbortController();
  await team.run({}, { signal: stopping.signal, onStep: (_, { waits }) => waits.size > 0 && stopping.abort() });
  shiftClock(-DAY_MS);
  expect((await team.resume()).status).toBe("complete");
});

test("a 429, a 500 and half a stream cost no retry, and half a tool call is not run", async () => {
  const faults = [{ status: 500 }, "half-stream", { status: 429, retryAfter: 1 }];
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: { ...QUICK, limits: { retries: 0 } },
    play: ({ n }) => ({ calls: [writeFile(`${n}.txt`, "x"), done], fault: faults[n - 1] }),
  });
  expect((await team.run()).status).toBe("complete");
  expect(team.git("diff", "--name-only", "main", BRANCH)).toBe("4.txt");
});

test("a provider that keeps refusing is reported in its own words, and the work waits", async () => {
  let broken = true;
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: QUICK,
    play({ n }) {
      if (n === 1) return [writeFile("a.txt", "a")];
      return broken ? { fault: { status: 401, message: "The key was revoked." } } : [done];
    },
  });
  expect((await team.run()).questions).toMatchObject([{ text: expect.stringContaining("The key was revoked.") }]);
  broken = false;
  await team.operate("answer", { question: "q1", text: "retry" });
  expect([(await team.resume()).status, team.onBranch("a.txt")]).toEqual(["complete", "a"]);
});
