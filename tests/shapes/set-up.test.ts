import { expect, test } from "vitest";
import { scratchTeam } from "../support/team.ts";

test("a newcomer reads a role and a preset, and runs a copy of it", async () => {
  const team = await scratchTeam({
    files: { ".claude/agents/poet.md": "---\ndescription: Rhymes.\n---\nWRITE-VERSE\n" },
  });
  expect((await team.cli("roles")).stdout).toMatch(/^poet +yours +Rhymes\.$/m);
  expect((await team.cli("roles", "Poet")).stdout).toContain("WRITE-VERSE");
  expect(await team.cli("roles", "poat")).toMatchObject({ code: 2, stderr: expect.stringContaining('"poet"') });
  expect((await team.cli("presets", "tdd")).stdout).toContain("green ← red");
  expect((await team.cli("presets", "copy", "tdd", "mine")).code).toBe(0);
  const { json } = await team.cli("run", "Try it.", "--preset", "mine", "--dry-run", "--json", ...team.flags);
  expect(json.tasks.map(({ id }) => id)).toEqual(["red", "green", "refactor"]);
});
