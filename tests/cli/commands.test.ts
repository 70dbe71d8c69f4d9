import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { agentEnvironment } from "../support/agents.ts";
import { findProgram, needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { BIN, done, scratchTeam, writeFile } from "../support/team.ts";

const writer = { tasks: [{ id: "a" }], play: ({ task }) => [writeFile(`${task}.txt`, "x"), done] };
const run = (team, ...more) => team.cli("run", "Go.", "--preset", "scratch", ...team.flags, ...more);

/** A PATH with git and the shell's basics, and no sandbox or agent. */
function barePath() {
  const folder = scratchFolder();
  for (const name of ["git", "sh", "cat", "env"]) fs.symlinkSync(findProgram(name), path.join(folder, name));
  return folder;
}

describe("bad input exits 2 before anything is spent or stored", () => {
  test.each([
    [
      "an unknown key",
      { ".ropeteam/presets/scratch.yaml": "tasks:\n  - id: a\n    role: engineer\n    do: x\n    afer: [b]\n" },
      [],
      /scratch\.yaml.*afer.*after/s,
    ],
    [
      "an unknown role",
      { ".ropeteam/presets/scratch.yaml": "tasks: [{ id: a, role: enginer, do: x }]" },
      [],
      /enginer.*engineer/s,
    ],
    ["a broken config", { ".ropeteam/config.yaml": "checks: [" }, [], /config\.yaml/],
    ["an unknown agent", {}, ["--agent", "hal"], /"hal" is unknown/],
    ["a budget that is no number", {}, ["--budget", "lots"], /--budget.*number/],
    ["a name that is no ref", {}, ["--name", "a..b"], /a\.\.b/],
    ["an unknown flag", {}, ["--presett", "x"], /--preset/],
  ])("%s", async (_, files, flags, reason) => {
    const team = await scratchTeam({ ...writer, files });
    expect(await run(team, ...flags)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(reason) });
    expect([team.model.requests.length, fs.existsSync(team.env.ROPETEAM_HOME)]).toEqual([0, false]);
  });

  test.each([
    ["not a repository", [], /git init|not.*repository/i],
    ["no commits", [["init", "-q"]], /commit/],
    [
      "no agent",
      [
        ["init", "-q"],
        ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-q", "--allow-empty", "-m", "x"],
      ],
      /agent/,
    ],
  ])("%s", (_, setUp, reason) => {
    const cwd = scratchFolder();
    for (const args of setUp) execFileSync("git", args, { cwd });
    const { status, stderr } = spawnSync(process.execPath, [BIN, "run", "Go.", "--yes"], {
      cwd,
      env: { PATH: barePath(), HOME: cwd },
      encoding: "utf8",
    });
    expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
  });

  test.runIf(process.platform === "linux")(
    "no sandbox, which neither --yes nor the repository's config can waive",
    async () => {
      const team = await scratchTeam({ ...writer, config: { sandbox: false }, env: { PATH: barePath() } });
      const result = await team.cli(
        "run",
        "Go.",
        "--preset",
        "scratch",
        ...team.flags.filter((flag) => flag !== "--no-sandbox"),
      );
      expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("--no-sandbox") });
    },
  );
});

test("a dry run, and a proposal that nobody approved, change nothing", async () => {
  const team = await scratchTeam(writer);
  team.put({ "draft.txt": "x" });
  const dry = await run(team, "--dry-run", "--json");
  expect(dry).toMatchObject({
    code: 0,
    json: { status: "planned", members: [{ name: "a", role: "engineer" }] },
    stderr: expect.stringContaining("draft.txt"),
  });
  expect(
    (await team.cli("run", "Go.", "--preset", "scratch", ...team.flags.filter((flag) => flag !== "--yes"))).code,
  ).toBe(3);
  expect([fs.existsSync(team.env.ROPETEAM_HOME), team.git("branch", "--list", "ropeteam/*")]).toEqual([false, ""]);
});

test("a finished team can be read in every way, from any folder of the project", async () => {
  const team = await scratchTeam(writer);
  await run(team);
  const commit = team.git("rev-parse", "ropeteam/scratch");
  const inFolder = execFileSync(process.execPath, [BIN, "status", "SCRATCH", "--json"], {
    cwd: path.join(team.cwd, "src"),
    env: team.env,
  });
  expect(JSON.parse(inFolder).tasks).toMatchObject([
    { id: "a", commit, agent: "builtin", checks: [{ verdict: "passed" }], cost: "unknown" },
  ]);
  expect((await team.cli("status", "--markdown")).stdout).toContain(
    `| a | completed | ${commit.slice(0, 7)} | test passed |`,
  );
  expect((await team.cli("list", "--json")).json).toMatchObject([{ team: "scratch", status: "complete" }]);
  expect((await team.cli("log")).stdout).toContain(`landed as ${commit.slice(0, 7)}`);
  expect((await team.cli("log", "scratch", "a")).stdout).toMatch(/# Task a.*Write a\.txt/s);
  expect((await team.cli("cost", "--json")).json.members[0].spend.tokens).toBeGreaterThan(0);
  expect(await team.cli("resume", "scratch", "--json")).toMatchObject({ code: 0, json: { status: "complete" } });
  expect(team.cues).toHaveLength(1);
});

test("verify and merge refuse a branch with a commit that the receipt does not cover, and delete keeps it", async () => {
  const team = await scratchTeam(writer);
  await run(team);
  expect((await team.cli("verify")).code).toBe(0);
  team.git(
    "branch",
    "-f",
    "ropeteam/scratch",
    team.git("commit-tree", "ropeteam/scratch^{tree}", "-p", "ropeteam/scratch", "-m", "Slipped in"),
  );
  expect((await team.cli("verify")).code).toBe(1);
  expect((await team.cli("merge")).code).toBe(2);
  await team.cli("delete", "scratch");
  expect(team.onBranch("a.txt")).toBe("x");
});

test("merge fast-forwards, and delete frees the name", async () => {
  const team = await scratchTeam(writer);
  await run(team);
  expect((await team.cli("merge")).code).toBe(0);
  expect(team.git("rev-parse", "main")).toBe(team.git("rev-parse", "ropeteam/scratch"));
  expect(fs.readFileSync(path.join(team.cwd, "a.txt"), "utf8")).toBe("x");
  expect((await team.cli("delete", "scratch")).code).toBe(0);
  expect((await run(team)).code).toBe(0);
});

test("a damaged record blocks no other team, and can be deleted", async () => {
  const team = await scratchTeam(writer);
  await run(team);
  fs.writeFileSync(team.folder().journal, "not a database, however long it may be".repeat(100));
  expect(await team.cli("status", "scratch")).toMatchObject({ code: 2, stderr: expect.stringContaining("damaged") });
  expect((await run(team, "--name", "other")).code).toBe(0);
  expect((await team.cli("list", "--json")).json.map(({ status }) => status).sort()).toEqual([
    "complete",
    "unreadable",
  ]);
  expect((await team.cli("delete", "scratch")).code).toBe(0);
});

test("an agent's control sequences do not reach the terminal", async () => {
  const summary = "\u001b]0;title\u0007\u009b2J\u001b[2J\rok";
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    play: () => ({ text: summary, calls: [() => ({ name: "report", input: { status: "BLOCKED", summary } })] }),
  });
  const results = [
    await run(team),
    await team.cli("status", "--json"),
    await team.cli("log"),
    await team.cli("log", "scratch", "a"),
  ];
  for (const { stdout, stderr } of results) expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("the demo needs no key, agent or sandbox program, says that it is scripted, and catches a false claim", () => {
  const { status, stdout } = spawnSync(process.execPath, [BIN, "demo"], {
    cwd: scratchFolder(),
    env: { PATH: barePath() },
    encoding: "utf8",
  });
  expect(stdout).toMatch(/scripted.*All tests pass!.*sent back.*landed.*complete/s);
  expect(status).toBe(0);
});

test("doctor starts each installed agent in the sandbox, and fails when there is none", async (context) => {
  needProgram(context, "bwrap");
  const team = await scratchTeam({ env: agentEnvironment(context, ["claude"], scratchFolder()) });
  expect((await team.cli("doctor")).stdout).toMatch(/✓ sandbox.*✓ claude/s);
  const bare = await scratchTeam({ env: { PATH: barePath() } });
  expect((await bare.cli("doctor")).code).toBe(1);
});
