import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { isLocked } from "../../src/team/lock.ts";
import { readState } from "../../src/team/read.ts";
import { done, report, scratchTeam, shell, writeFile } from "../support/team.ts";
import { eventually, held, openTerminal, runOf } from "./tmux.ts";

const ESC = "\x1b";
const hears = (team, who, text) =>
  eventually(() => team.cuesOf(who).some(({ news }) => news.includes(text))).toBe(true);

test("a question is answered in place, and the receipt comes on a restored terminal", async (context) => {
  const team = await scratchTeam({
    tasks: [{ id: "api" }, { id: "web", after: ["api"] }],
    play: ({ member, n }) =>
      member === "api" && n === 1
        ? [report("NEEDS_CONTEXT", { summary: "Which port?" })]
        : [writeFile(`src/${member}.js`, "1;\n"), done],
  });
  const terminal = openTerminal(context, team);
  terminal.enter("stty -g > ../before");
  terminal.start(runOf(team));
  await terminal.sees(/Needs you[\s\S]*Which port\?[\s\S]*web .*after api[\s\S]*Answer q1 ›/);
  expect(terminal.property("alternate_on")).toBe("1");
  terminal.enter("Port 八〇八〇");
  await terminal.sees(/Team scratch complete[\s\S]*exit 0/);
  expect(team.view().decisions).toMatchObject([{ answer: "Port 八〇八〇", by: "user" }]);
  expect(team.onBranch("src/web.js")).toBe("1;\n");
  expect([terminal.property("alternate_on"), terminal.property("cursor_flag")]).toEqual(["0", "1"]);
  terminal.enter("stty -g | cmp - ../before; echo same $?");
  await terminal.sees(/same 0/);
});

test("keys select, show, interrupt and message a member, and Ctrl+C stops the team", async (context) => {
  const { until } = held();
  const team = await scratchTeam({
    tasks: [{ id: "ada" }, { id: "bob", do: "Paint the shed." }],
    play: ({ news }) => (news.includes("Use green") ? [writeFile("src/bob.js", "1;\n"), done] : until),
  });
  const member = (name) => team.view().members.find((each) => each.name === name);
  const terminal = openTerminal(context, team);
  terminal.start(runOf(team));
  await terminal.sees(/2 of 2 working[\s\S]*To ada ›/);
  await hears(team, "bob", "Paint the shed.");

  terminal.press("C-t");
  await terminal.sees(/All tasks/);
  terminal.press("C-t", "BTab");
  await terminal.sees(/Members/);
  await eventually(() => team.view().delegate).toBe(false);
  terminal.press("S-Down", "Enter");
  await terminal.sees(/bob {2}working[\s\S]*Paint the shed\./);
  terminal.press("Escape");
  await eventually(() => member("bob").paused).toBe(true);
  expect(member("ada").status).toBe("working");
  terminal.press("Enter");
  await terminal.sees(/Needs you\s+Interrupted.*bob/);
  terminal.enter("Use green");
  await eventually(() => team.onBranch("src/bob.js")).toBe("1;\n");
  expect(team.cuesOf("ada")).toHaveLength(1);

  terminal.press("C-c");
  await terminal.sees(/Team scratch stopped[\s\S]*exit 130/);
  expect(isLocked(team.folder())).toBe(false);
});

test("a team that is detached in the middle of a turn goes on, and attach steers it to its end", async (context) => {
  const { until, release } = held();
  const team = await scratchTeam({
    tasks: [{ id: "api" }],
    async play({ news }) {
      await until;
      return news.includes("Go without.")
        ? [writeFile("src/api.js", "1;\n"), done]
        : [report("BLOCKED", { summary: "No key." })];
    },
  });
  const terminal = openTerminal(context, team);
  terminal.start(runOf(team));
  await hears(team, "api", "Do api.");
  terminal.press("C-d");
  await terminal.sees(/runs in the background[\s\S]*exit 0/);
  expect(isLocked(team.folder())).toBe(true);

  const following = team.cli("attach");
  release();
  const piped = await following;
  expect(piped.code).toBe(3);
  expect(piped.stdout).toMatch(/needs you[\s\S]*No key\./);
  expect(piped.stdout).not.toContain(ESC);
  expect((await team.cli("attach", "scratch", "api")).stdout).toContain("Do api.");
  expect(await team.cli("attach", "scratch", "nobody")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("api"),
  });

  terminal.start(["attach"]);
  await terminal.sees(/Answer q1/);
  terminal.press("C-c");
  await terminal.sees(/again stops the team/);
  terminal.enter("Go without.");
  await terminal.sees(/Team scratch complete[\s\S]*exit 0/);
  expect(team.onBranch("src/api.js")).toBe("1;\n");
});

test("an agent's control sequences never reach the terminal, at any size", async (context) => {
  const noise = `${ESC}]2;taken\x07${ESC}]52;c;dGFrZW4=\x07${ESC}[?1049l${ESC}[31m\x9b5n\r\b漢字${"🙂".repeat(70)}`;
  const team = await scratchTeam({
    tasks: [{ id: "api" }],
    play: () => ({
      text: `said ${noise}`,
      calls: [shell("printf 'ran \\033]2;taken\\007'"), report("BLOCKED", { summary: `asked ${noise}` })],
    }),
  });
  const terminal = openTerminal(context, team, { rows: 50 });
  terminal.start(runOf(team), "NO_COLOR=1");
  await terminal.sees(/asked .*漢字/);
  terminal.press("S-Down", "Enter");
  await terminal.sees(/said .*漢字[\s\S]*ran /);
  terminal.resize(34, 16);
  await terminal.sees(/^scratch {2}1 question.*\n[\s\S]*\n─{34}\nTo api ›/);
  expect(terminal.property("alternate_on")).toBe("1");
  terminal.resize(110, 50);
  terminal.press("C-c");
  await terminal.sees(/asked [\s\S]*exit 3/);

  const received = terminal.received();
  for (const sequence of [`${ESC}]2;`, `${ESC}]52;`, "\x9b"]) expect(received).not.toContain(sequence);
  expect(received.split(`${ESC}[?1049l`)).toHaveLength(2);
  expect(received).not.toMatch(new RegExp(`${ESC}\\[(3[0-7]|[12])m`));
});

test("a closed terminal stops the team in good order", async (context) => {
  const { until } = held();
  const team = await scratchTeam({ tasks: [{ id: "api" }], play: () => until });
  const terminal = openTerminal(context, team);
  terminal.start(runOf(team));
  await hears(team, "api", "Do api.");
  terminal.tmux("kill-server");
  await eventually(() => isLocked(team.folder())).toBe(false);
  expect(readState(team.folder()).rest).toBe("stopped");
});

test("the proposal is edited at the prompt, and a bad edit changes nothing", async (context) => {
  const team = await scratchTeam({ tasks: [{ id: "api", review: ["skeptic"] }] });
  const terminal = openTerminal(context, team, { rows: 200 });
  const args = runOf(team).filter((arg) => arg !== "--yes");
  async function answer(question, text) {
    await eventually(() => terminal.screen().trimEnd().split("\n").at(-1)).toMatch(question);
    terminal.enter(text);
  }
  terminal.start(args);
  await terminal.sees(/Start this team\?/);
  terminal.press("C-c");
  await terminal.sees(/Nothing was started\.\s+exit 130/);
  expect(fs.existsSync(path.join(team.env.ROPETEAM_HOME, "teams"))).toBe(false);

  terminal.start(args);
  for (const [key, question, text] of [
    ["a", /^Role to add.*:$/, "no-such-role"],
    ["a", /^Role to add.*:$/, "researcher"],
    ["remove", /^Role to remove.*:$/, "skeptic"],
    ["b", /^Budget.*:$/, "lots"],
    ["b", /^Budget.*:$/, "$7"],
    ["m", /^Model.*:$/, "local/other"],
  ]) {
    await answer(/^Start this team\?$/, key);
    await answer(question, text);
  }
  await answer(/^Start this team\?$/, "y");
  await terminal.sees(/exit 0/);
  const view = team.view();
  expect(view.limits.usd).toBe(7);
  expect(view.members.map(({ role }) => role)).toEqual(["engineer", "researcher"]);
  expect(view.members[0].model).toMatch(/other/);
});
