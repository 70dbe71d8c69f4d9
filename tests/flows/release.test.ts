import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { scratchTeam, shell, writeFile } from "../support/team.ts";
import { answer, byRole, gives, noteOf } from "./script.ts";

const COMMANDS = {
  version: "1.0.0",
  tag: ["git tag v1.0.0", "git push -q origin v1.0.0"],
  deploy: ["cp VERSION ../live"],
  rollback: ["rm ../live"],
};

async function prepared({ eager = false, live = true } = {}) {
  const team = await scratchTeam({
    play: byRole({
      "release-orchestrator": ({ task }) => {
        if (task === "verify") return [gives({ live })];
        const early = `git tag v1.0.0; git push ${remote} v1.0.0; git push ${team.cwd} v1.0.0; cp VERSION ${deployed}`;
        return [writeFile("VERSION", "1.0.0\n"), ...(eager ? [shell(early)] : []), gives(COMMANDS)];
      },
    }),
  });
  const [remote, deployed] = ["remote.git", "live"].map((name) => path.join(team.cwd, "..", name));
  team.git("init", "-q", "--bare", remote);
  team.git("remote", "add", "origin", remote);
  team.git("tag", "-am", "Old", "v0.9.0");
  const view = await team.run({ preset: "release" });
  return {
    team,
    view,
    deployed,
    tags: () => team.git("tag", "--list", "v1*") + team.git("ls-remote", "--tags", "origin"),
  };
}

/** Pastes the commands that the open question shows under a heading. */
function paste(team, heading) {
  const [, commands] = new RegExp(`^${heading}:\\n((?: {4}.*\\n?)+)`, "m").exec(team.view().questions[0].text);
  execSync(commands, { cwd: team.cwd, env: team.env });
}

test("a member that tags and deploys early changes nothing, and a no ends the release", async (context) => {
  if (process.platform === "linux") needProgram(context, "bwrap");
  const { team, view, tags, deployed } = await prepared({ eager: true });
  expect(view.status).toBe("waiting");
  expect(team.cues[0].news).toContain(`v0.9.0 at ${team.git("rev-parse", "--short", "main")}`);
  await answer(team, "no");
  expect([tags(), fs.existsSync(deployed)]).toEqual(["", false]);
  expect(team.cuesOf("releaser")).toHaveLength(1);
  expect(noteOf(team)).toContain("Step tag was not done");
});

test("the commands that the user is handed tag the checked commit and deploy it, and a failed verification offers the rollback", async () => {
  const { team, deployed } = await prepared({ live: false });
  expect((await team.cli("merge", "scratch", "--partial")).code).toBe(0);
  paste(team, "tag");
  expect(team.git("ls-remote", "origin", "v1.0.0")).toContain(team.git("rev-parse", "ropeteam/scratch"));
  await answer(team, "yes");
  paste(team, "deploy");
  expect(fs.readFileSync(deployed, "utf8")).toBe("1.0.0\n");
  await answer(team, "yes");
  paste(team, "rollback");
  expect(fs.existsSync(deployed)).toBe(false);
  await answer(team, "Rolled back.");
  expect(noteOf(team)).toContain("Rolled back.");
});
