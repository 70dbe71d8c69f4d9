import fs from "node:fs";
import { expect, test } from "vitest";
import { MAXIMUM } from "../../src/core/plan.ts";
import { transcriptFile } from "../../src/team/transcripts.ts";
import { drivenTeam } from "../core/driven.ts";
import { done, scratchTeam, shell } from "../support/team.ts";
import { QUICK } from "./support.ts";

/** The command crashes if it holds on to what floods in. */
const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=160" };
const run = (team, ...flags) => team.cli("run", "Go", "--preset", "scratch", ...team.flags, "--json", ...flags);

test("a huge file and a folder of very many go back to the member unread, and its other work is kept", async () => {
  const litter = `truncate -s 50G huge.db; mkdir -p src/vendor/x; cd src/vendor/x; seq ${MAXIMUM.newFiles + 1} | xargs touch`;
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: QUICK,
    env: SMALL_HEAP,
    play: ({ n }) => [shell(n === 1 ? `echo a > a.txt; ${litter}` : "printf 'huge.db\\nvendor\\n' > .gitignore"), done],
  });
  expect((await run(team)).code).toBe(0);
  expect(team.cues[1].news).toMatch(/too large.*- huge\.db\n- src\/vendor\/\n/s);
  expect(team.git("diff", "--name-only", "main", "ropeteam/scratch")).toBe(".gitignore\na.txt");
});

test("a change of seven million lines lands", async () => {
  const files = "for n in 1 2 3; do yes line$n | head -n 1300000 | tee $n.js > $n.txt; done";
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: QUICK,
    env: SMALL_HEAP,
    play: () => [shell(files), done],
  });
  expect(await run(team)).toMatchObject({ code: 0 });
  expect(team.git("diff", "--shortstat", "main", "ropeteam/scratch")).toContain("6 files");
});

test("floods of output from an agent and a check, with and without line breaks, are cut", async () => {
  const flood = "yes | head -c 30000000; head -c 300000000 /dev/zero | tr '\\0' x";
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: { checks: { test: `test ! -e a.txt || { ${flood}; }` } },
    files: { "agent.sh": `${flood}; echo a > a.txt; ropeteam tool report '{"status": "DONE", "summary": "Loud."}'` },
    env: SMALL_HEAP,
  });
  expect((await run(team, "--agent", "exec:sh agent.sh")).code).toBe(0);
  expect(fs.statSync(team.folder().journal).size).toBeLessThan(2 ** 20);
  expect(fs.statSync(transcriptFile(team.folder(), "a")).size).toBeLessThan(65 * 2 ** 20);
});

test.for([
  ["messages", { type: "sendMessage", to: "a" }, "x", MAXIMUM.inbox],
  [
    "long messages",
    { type: "sendMessage", to: "a" },
    "x".repeat(MAXIMUM.messageBytes),
    MAXIMUM.inboxBytes / MAXIMUM.messageBytes,
  ],
  ["notes", { type: "addNote", task: "a" }, "x", MAXIMUM.notes],
  [
    "long notes",
    { type: "addNote", task: "a" },
    "x".repeat(MAXIMUM.messageBytes),
    MAXIMUM.notesBytes / MAXIMUM.messageBytes,
  ],
])("%s are taken up to the limit, and the next is refused", ([, action, text, limit]) => {
  const team = drivenTeam([{ id: "a", member: "a" }]);
  const send = () => team.send({ ...action, text, by: { name: "user" } });
  for (let n = 0; n < limit; n++) send();
  expect(send).toThrow(/too much unread mail|no room/);
});

test("a message or a list of tasks that is over its limit is refused, and changes nothing", async () => {
  const team = await scratchTeam({ tasks: [{ id: "a" }], config: QUICK });
  await team.create();
  const text = "x".repeat(MAXIMUM.messageBytes + 1);
  await expect(team.operate("send_message", { to: "a", text })).rejects.toThrow(/over 256 KB/);
  const tasks = Array.from({ length: MAXIMUM.tasks }, (_, n) => ({ id: `t${n}`, do: "Do." }));
  await expect(team.operate("add_tasks", { tasks })).rejects.toThrow(/at most 20000 tasks/);
  const long = tasks.slice(0, 40).map((task) => ({ ...task, do: text.slice(1) }));
  await expect(team.operate("add_tasks", { tasks: long })).rejects.toThrow(/over 8 MB/);
  expect(team.view().tasks).toHaveLength(1);
});
