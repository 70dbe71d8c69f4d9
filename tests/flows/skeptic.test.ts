import { expect, test } from "vitest";
import { done, report, scratchTeam, specOf, teamTool, writeFile } from "../support/team.ts";
import { answer, approve, byRole, moduleOf, object, taskOf } from "./script.ts";

const tasks = [{ id: "count", review: ["skeptic"] }];
const tooLow = object("The count is too low", { file: "src/count.js" });
const objectsOnce =
  (then = approve) =>
  ({ n }) => [n === 1 ? tooLow : then];
const provenFix = ({ n }) => [...moduleOf("count", n), done];
const untestedFix = writeFile("src/count.js", "module.exports = 2;\n");

test("a fix lands once its test is seen to fail on the old code, and each round has a fresh skeptic", async () => {
  const attempts = [
    moduleOf("count"),
    [untestedFix],
    [writeFile("tests/idle.test.js", specOf("count", "it > 0"))],
    moduleOf("count", 2),
  ];
  const team = await scratchTeam({
    tasks,
    play: byRole({ engineer: ({ n }) => [...attempts[n - 1], done], skeptic: objectsOnce() }),
  });
  const task = taskOf(await team.run(), "count");
  expect(task.setbacks.map(({ title }) => title)).toEqual([
    "Review found problems",
    "The fix has no regression test",
    "The regression tests also pass on the code before the fix",
  ]);
  expect(task).toMatchObject({ status: "completed", proofs: ["regression"], findings: [{ status: "closed" }] });
  const skeptics = team.cuesOf("skeptic");
  expect(skeptics.map(({ request }) => request.replies)).toEqual([0, 0]);
  expect(skeptics[1].news).toMatch(/fail on the code before the fix.*count 2.*F1 Major: The count is too low/s);
});

test("a finding raised again escalates at once, and only the user can defer it", async () => {
  const team = await scratchTeam({
    files: { ".ropeteam/presets/led.yaml": JSON.stringify({ lead: true, tasks: [{ ...tasks[0], role: "engineer" }] }) },
    play: byRole({
      engineer: provenFix,
      skeptic: ({ n }) => [
        n === 1
          ? tooLow
          : report("APPROVED", {
              findings: [{ severity: "Major", title: "the count is too low!", file: "src/count.js" }],
            }),
      ],
      lead: () => [teamTool("answer", { question: "q1", text: "defer" })],
    }),
  });
  const view = await team.run({ preset: "led" });
  expect(view.questions[0].text).toContain("raised again");
  expect(team.cuesOf("lead")[0].results).toContain("Only the user can defer");
  expect(team.cuesOf("engineer")).toHaveLength(2);
  expect(team.onBranch("src/count.js")).toBeUndefined();
  expect(taskOf(await answer(team, "defer"), "count")).toMatchObject({
    status: "completed",
    findings: [{ status: "deferred" }],
  });
});

const excused = ({ n }) =>
  n === 1 ? provenFix({ n }) : [untestedFix, report("DONE", { noRegressionTest: "It needs a real clock." })];

test("a fix without a test lands if the skeptic accepts the reason by name", async () => {
  const accepts = report("APPROVED", { accepts: ["no-regression-test"] });
  const team = await scratchTeam({ tasks, play: byRole({ engineer: excused, skeptic: objectsOnce(accepts) }) });
  expect(taskOf(await team.run(), "count")).toMatchObject({
    status: "completed",
    proofs: [],
    waivers: { "no-regression-test": "skeptic" },
  });
  expect(team.cuesOf("skeptic")[1].news).toContain("It needs a real clock.");
});

test.for([
  ["a missing regression test", { engineer: excused, skeptic: objectsOnce() }],
  [
    "a changed test",
    {
      engineer: () => [
        writeFile("src/answer.js", "module.exports = 1;\n"),
        writeFile("tests/answer.test.js", specOf("answer", "it === 1")),
        done,
      ],
      skeptic: () => [approve],
    },
  ],
])("a bare APPROVED does not accept %s", async ([, roles]) => {
  const team = await scratchTeam({ tasks, play: byRole(roles) });
  expect((await team.run()).questions.map(({ kind }) => kind)).toEqual(["waiver"]);
  expect(team.git("rev-parse", "ropeteam/scratch")).toBe(team.git("rev-parse", "main"));
  expect(Object.values(taskOf(await answer(team, "accept"), "count").waivers)).toEqual(["user"]);
});
