import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openProject, Refusal } from "../../src/index.ts";
import { done, report, scratchTeam, writeFile } from "../support/team.ts";

const writesItsName = ({ task }) => [writeFile(`src/${task}.js`, `// ${task}\n`), done];
const QUESTION = { id: "colour", role: undefined, member: undefined, ask: "decision", do: "Which colour?" };

async function setUp(options) {
  const scratch = await scratchTeam(options);
  const project = openProject(scratch.cwd, scratch.env);
  onTestFinished(() => Promise.all(project.teams().map(({ team }) => project.team(team).stop())));
  const scripted = { agent: "builtin", model: "local/scripted", baseUrl: scratch.model.url };
  const sandbox = !scratch.flags.includes("--no-sandbox");
  return { scratch, project, request: { goal: "Try it.", name: "scratch", preset: "scratch", sandbox, ...scripted } };
}

test("a team goes from its proposal to the user's branch", async () => {
  const { scratch, project, request } = await setUp({ tasks: [{ id: "api" }], play: writesItsName });
  const proposal = await project.propose(request);
  expect(proposal.view).toMatchObject({ status: "planned", tasks: [{ id: "api" }] });
  expect(project.teams()).toEqual([]);

  const team = await proposal.start();
  const changes = await Array.fromAsync(team.follow());
  expect([changes[0].view.status, changes.at(-1).view.status]).toEqual(["running", "complete"]);
  expect(changes.flatMap(({ news }) => news)).toEqual(team.log());
  expect(team.log().at(-1)).toMatchObject({ subject: "api", tone: "good" });
  expect(await team.transcript("API")).toContainEqual(expect.objectContaining({ kind: "prompt" }));
  expect(team.receipt()).toContain(team.view().tasks[0].commit.slice(0, 7));
  expect(team.statusNote()).toContain("api");
  expect(await team.verify()).toMatchObject([{ verdict: "passed" }]);
  await expect(proposal.start()).rejects.toThrow("There is already a team");

  expect(await team.sync()).toBe(false);
  scratch.commit({ "first.txt": "1" });
  expect(await team.sync()).toBe(true);
  await team.wait();
  expect(scratch.onBranch("first.txt")).toBe("1");
  scratch.commit({ "second.txt": "2" });
  expect(await team.merge()).toEqual(["main"]);
  expect(scratch.git("ls-files", "src/api.js", "second.txt")).toBe("second.txt\nsrc/api.js");

  await team.delete();
  expect([project.teams(), scratch.git("branch", "--list", "ropeteam/*")]).toEqual([[], ""]);
});

test.for([false, true])("a wait ends at a question, and an answer is enough to go on (detach: %s)", async (detach) => {
  const tasks = [QUESTION, { id: "paint", after: ["colour"] }];
  const { scratch, project, request } = await setUp({ tasks, play: writesItsName });
  await project.start({ ...request, detach });
  const team = project.team("scratch");
  expect((await team.wait()).questions).toMatchObject([{ id: "q1" }]);
  await expect(team.wait({ questions: false, signal: AbortSignal.timeout(50) })).rejects.toThrow("timeout");
  await expect(team.merge()).rejects.toThrow("still running");
  await team.call("set_limits", { usd: 7, turns: undefined });
  await team.call("answer", { question: "q1", text: "Blue." });
  expect(await team.wait()).toMatchObject({ status: "complete", limits: { usd: 7 } });
  expect(scratch.onBranch("src/paint.js")).toBe("// paint\n");
});

test("a team is stopped, steered at rest, resumed and retried", async () => {
  const play = (cue) =>
    cue.news.includes("Leave the answer")
      ? [writeFile("src/answer.js", "module.exports = 42;\n"), ...writesItsName(cue)]
      : [writeFile("src/answer.js", `module.exports = ${cue.n};\n`), done];
  const { scratch, project, request } = await setUp({ tasks: [QUESTION], config: { limits: { retries: 0 } }, play });
  const team = await project.start(request);
  await team.wait();
  await team.stop();
  await team.call("answer", { question: "q1", text: "Blue." });
  await team.call("spawn_member", { name: "ada", role: "painter", prompt: "You paint." });
  await team.call("add_tasks", { tasks: [{ id: "api", do: "Write it.", member: "ada" }] });
  expect(scratch.cues).toEqual([]);
  await team.resume();
  expect((await team.wait()).status).toBe("failed");
  await team.retry({ guidance: "Leave the answer alone." });
  expect((await team.wait()).status).toBe("complete");
  expect(scratch.onBranch("src/api.js")).toBe("// api\n");
  expect(fs.readFileSync(team.saveRoles()[0], "utf8")).toContain("You paint.");
});

test("a program takes a seat", async () => {
  const { project, request } = await setUp({ tasks: [{ id: "api" }] });
  const team = await project.start({ ...request, agent: "seat" });
  expect(await team.seat()).toMatchObject({ member: "api", text: expect.stringContaining("# Task api") });
  await team.leaveSeat("api");
  expect((await team.seat("api")).text).toContain("is still open");
  await team.stop();
  expect(await team.seat()).toBeUndefined();
});

test("one role is asked twice, under two names", async () => {
  const { project, request } = await setUp({ play: () => [report("APPROVED")] });
  for (const _ of [1, 2])
    await (await project.start({ ...request, name: undefined, preset: undefined, ask: "skeptic" })).wait();
  expect(new Set(project.teams().map(({ team, status }) => status === "complete" && team)).size).toBe(2);
});

test("a project lists, copies and detects, and bad input is a Refusal", async () => {
  const { scratch, project, request } = await setUp();
  expect(project.roles().map(({ name }) => name)).toContain("skeptic");
  expect(project.showPreset("tdd")).toContain("green");
  project.copyPreset("tdd", "mine");
  expect(project.presets()).toContainEqual(expect.objectContaining({ name: "mine", origin: "project" }));
  fs.rmSync(path.join(scratch.cwd, ".ropeteam/config.yaml"));
  expect(fs.readFileSync((await project.init()).file, "utf8")).toContain("npm test");
  const bare = openProject(scratch.cwd, { ...scratch.env, PATH: "/usr/bin:/bin" });
  expect(await bare.doctor()).toContainEqual(expect.objectContaining({ subject: "project", verdict: "ok" }));

  await expect(project.propose({ ...request, preset: "nope" })).rejects.toThrow(Refusal);
  expect(() => project.team("nope")).toThrow(Refusal);
  expect(() => openProject(path.join(scratch.cwd, "nope"))).toThrow(Refusal);
});
