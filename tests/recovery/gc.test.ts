import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { report, shell } from "../support/team.ts";
import { chainTeam, landed, QUICK, sh, workspaceOf } from "./support.ts";

const config = {
  ...QUICK,
  setup: 'mkdir -p "$npm_config_cache"; head -c 2000000 /dev/urandom | tee "$npm_config_cache/x" > deps',
};
const inState = (team, name) => sh(team, `find . -name ${name}`, team.env.ROPETEAM_HOME);

test("gc frees workspaces, caches and leftovers, and a team resumes with files that no one had saved", async () => {
  const work = "echo mine > stashed.txt; git stash -qu; echo half > half.txt";
  const team = await chainTeam(() => [shell(work), report("BLOCKED")], { config });
  await team.run();
  fs.writeFileSync(path.join(await workspaceOf(team, "b"), "late.txt"), "late");
  sh(team, "mkdir -p half-made/repo-0/store.git old.1~deleted/repo-0/members", path.dirname(team.folder().dir));
  const { json } = await team.cli("gc", "--json");
  expect(json.notes).toEqual([]);
  expect(json.freedBytes).toBeGreaterThan(6_000_000);
  expect(["work", "downloads", "half-made", "'old*'"].map((name) => inState(team, name))).toEqual(["", "", "", ""]);

  await team.operate("answer", { question: "q1", text: "Go on." });
  expect((await team.resume()).status).toBe("complete");
  expect([...landed(team), team.onBranch("half.txt"), team.onBranch("late.txt")]).toEqual(["a", "b", "half\n", "late"]);
  expect(inState(team, "agents")).not.toBe("");
  await team.cli("gc");
  expect([inState(team, "agents"), (await team.cli("verify")).code]).toEqual(["", 0]);
  sh(team, /git fetch .*/.exec((await team.cli("saved")).stdout)[0]);
  expect(team.git("log", "--glob=refs/saved", "--format=", "--name-only")).toContain("stashed.txt");
});

test("gc leaves a running team, files that cannot be saved, and a team whose project has moved", async () => {
  let whileRunning;
  const team = await chainTeam(
    async () => {
      whileRunning = [(await team.cli("gc", "--json")).json.notes, inState(team, "downloads").split("\n").length];
      return [shell("truncate -s 1G data.bin"), report("BLOCKED")];
    },
    { config },
  );
  await team.run();
  expect(whileRunning).toEqual([[expect.stringContaining("running")], 2]);
  const data = path.join(await workspaceOf(team, "b"), "data.bin");
  expect((await team.cli("gc")).stdout).toContain("too large to be saved");
  fs.renameSync(team.cwd, `${team.cwd}-moved`);
  expect(sh(team, `node ${path.resolve("bin/ropeteam.js")} gc`, team.env.HOME)).toContain("moved or deleted");
  expect(fs.existsSync(data)).toBe(true);
});
