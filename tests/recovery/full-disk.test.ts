import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { BIN, done, scratchTeam, shell, writeFile } from "../support/team.ts";
import { CHAIN, QUICK } from "./support.ts";

/** Puts a small disk over `folder`, with its files, in a mount namespace. Gives a shell in there. */
async function onSmallDisk(context, team, folder) {
  fs.mkdirSync(folder, { recursive: true });
  const unshare = [needProgram(context, "unshare"), "--user", "--map-root-user", "--mount"];
  const mount = `cp -a "$0" "$0.before"; mount -t tmpfs -o size=16m small "$0"; cp -a "$0.before/." "$0"; echo; read end`;
  const holder = spawn(unshare[0], [...unshare.slice(1), "sh", "-ec", mount, folder], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => holder.stdin.end());
  await once(createInterface(holder.stdout), "line");
  const enter = ["--target", `${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  const run = async (script) => {
    const args = [...enter, "sh", "-c", `cd "$0"; exec 2>&1; ${script}`, team.cwd];
    const child = spawn(needProgram(context, "nsenter"), args, { env: team.env });
    const [[code], chunks] = await Promise.all([once(child, "exit"), child.stdout.toArray()]);
    return { code, output: chunks.join("").trim() };
  };
  return {
    run,
    cli: (words) => run(`node ${BIN} ${words}`),
    start: () => run(`node ${BIN} run Go --preset scratch ${team.flags.join(" ")}`),
    fill: () => run(`cat /dev/zero > ${folder}/filler`),
    free: () => run(`rm ${folder}/filler`),
    landed: async () => (await run("git fsck --no-dangling && git diff --name-only main ropeteam/scratch")).output,
  };
}

test.for([
  ["state folder", (team) => team.env.ROPETEAM_HOME, 1],
  ["repository", (team) => `${team.cwd}/.git`, 3],
])("a full %s stops the team cleanly, and it goes on when there is room", async ([, folderOf, code], context) => {
  const team = await scratchTeam({
    tasks: CHAIN,
    config: QUICK,
    async play({ task, n }) {
      if (task === "a" || n === 1) return [writeFile(`${task}.txt`, task), ...(task === "a" ? [done] : [])];
      if (n === 2) await disk.fill();
      return [done];
    },
  });
  const disk = await onSmallDisk(context, team, folderOf(team));
  const stopped = { code, output: expect.stringMatching(/disk is full|No space left/i) };
  expect(await disk.start()).toMatchObject(stopped);
  const again = await disk.cli("resume");
  expect(again).toMatchObject(stopped);
  expect(again.output).not.toContain("damaged");
  await disk.free();
  expect(await disk.cli("resume")).toMatchObject({ code: 0 });
  expect([await disk.landed(), team.cuesOf("a").length]).toEqual(["a.txt\nb.txt", 1]);
});

test("a team that could not be made on a full disk leaves its name free, and gc works there", async (context) => {
  const team = await scratchTeam({ tasks: [{ id: "a" }], config: QUICK, play: () => [writeFile("a.txt", "a"), done] });
  const disk = await onSmallDisk(context, team, team.env.ROPETEAM_HOME);
  await disk.run(
    'mkdir -p "$ROPETEAM_HOME/cache/downloads"; head -c 8000000 /dev/zero > "$ROPETEAM_HOME/cache/downloads/x"',
  );
  await disk.fill();
  expect(await disk.start()).toMatchObject({ code: 1, output: expect.stringMatching(/disk is full/i) });
  expect(await disk.cli("gc")).toMatchObject({ code: 0 });
  expect(await disk.start()).toMatchObject({ code: 0 });
});

test("a check that runs out of space is not held against the member", async (context) => {
  const check = "test ! -e a.txt || { head -c 10000000 /dev/zero > big; code=$?; rm big; exit $code; }";
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: { checks: { test: check } },
    play: () => [shell("echo a > a.txt"), done],
  });
  const disk = await onSmallDisk(context, team, team.env.ROPETEAM_HOME);
  await disk.run('head -c 8000000 /dev/zero > "$ROPETEAM_HOME/filler"');
  expect(await disk.start()).toMatchObject({
    code: 3,
    output: expect.stringMatching(/disk that holds\s+\S+\s+is\s+full/),
  });
  await disk.free();
  expect(await disk.cli("resume")).toMatchObject({ code: 0 });
  expect([await disk.landed(), team.cues.length]).toEqual(["a.txt", 1]);
});
