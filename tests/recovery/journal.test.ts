// To record the stored journal again: vitest run tests/recovery/journal.test.ts --mode record
// Once a format has been released its file stays as it is, and a change that cannot read it needs a new format.
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { teamFolder } from "../../src/team/folders.ts";
import { readState } from "../../src/team/read.ts";
import { done, report, scratchTeam, teamTool, writeFile } from "../support/team.ts";

const STORED = path.resolve(import.meta.dirname, "../fixtures/journal-1.sql");

if (import.meta.env.MODE === "record") test("record a team that meets most rules", record);

async function record() {
  const finding = { severity: "Major", title: "It says too little." };
  const team = await scratchTeam({
    tasks: [
      { id: "a", review: ["code-reviewer"] },
      { id: "b", after: ["a"] },
    ],
    config: { checks: { test: "! grep -s wrong a.txt" } },
    play({ role, task, n }) {
      if (role !== "engineer")
        return [n === 1 ? report("NEEDS_REVISION", { findings: [finding] }) : report("APPROVED")];
      if (task === "a") return [writeFile("a.txt", n === 1 ? "wrong" : `try ${n}`), done];
      if (n === 1) return [teamTool("add_note", { text: "Asked the user." }), report("NEEDS_CONTEXT")];
      return [writeFile("b.txt", "b"), done];
    },
  });
  await team.run();
  await team.operate("answer", { question: "q1", text: "Use b." });
  await team.resume();

  const db = new DatabaseSync(team.folder().journal);
  const rows = (table) =>
    db
      .prepare(`SELECT quote(json) AS json FROM ${table}`)
      .all()
      .map(({ json }) => `INSERT INTO ${table} (json) VALUES (${json});`);
  const dump = [
    `PRAGMA user_version = ${db.prepare("PRAGMA user_version").get().user_version};`,
    ...db
      .prepare("SELECT sql FROM sqlite_schema")
      .all()
      .map(({ sql }) => `${sql};`),
    ...["origin", "steps"].flatMap(rows),
  ];
  db.close();
  const portable = `${dump.join("\n")}\n`
    .replaceAll(path.dirname(team.cwd), "/scratch")
    .replaceAll(path.resolve(import.meta.dirname, "../.."), "/ropeteam")
    .replaceAll(team.model.url, "http://127.0.0.1:1");
  fs.writeFileSync(STORED, portable);
}

async function storedTeam(change = "") {
  const team = await scratchTeam();
  const { dir, journal } = teamFolder(team.env, team.cwd, "scratch");
  fs.mkdirSync(dir, { recursive: true });
  const db = new DatabaseSync(journal);
  db.exec(`BEGIN; ${fs.readFileSync(STORED, "utf8")} ${change}; COMMIT`);
  db.close();
  return team;
}

test("a stored journal of format 1 opens whole", async () => {
  const team = await storedTeam();
  let steps = 0;
  const { tasks, decisions, jobs } = readState(team.folder(), () => steps++);
  expect(steps).toBe(fs.readFileSync(STORED, "utf8").match(/^INSERT INTO steps/gm).length);
  expect([tasks.get("a").attempts, tasks.get("b").notes, jobs.size]).toEqual([
    3,
    [{ by: "b", text: "Asked the user." }],
    0,
  ]);
  expect(decisions).toMatchObject([{ by: "user", answer: "Use b." }]);
  const checked = { status: "completed", commit: expect.any(String), checks: [{ verdict: "passed" }] };
  expect((await team.cli("status", "--json")).json).toMatchObject({ status: "complete", tasks: [checked, checked] });
  for (const words of [["status", "--markdown"], ["log"], ["cost"]]) expect((await team.cli(...words)).code).toBe(0);
});

test("a journal of a newer format is refused, and left as it is", async () => {
  const team = await storedTeam("PRAGMA user_version = 2");
  const before = fs.readFileSync(team.folder().journal);
  expect(await team.cli("resume")).toMatchObject({ code: 2, stderr: expect.stringMatching(/format 2.*Upgrade/) });
  expect((await team.cli("gc")).stdout).toContain("Upgrade");
  expect(fs.readFileSync(team.folder().journal).equals(before)).toBe(true);
});
