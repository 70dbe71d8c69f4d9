import { expect, test } from "vitest";
import { done, scratchTeam, specOf, writeFile } from "../support/team.ts";
import {
  answer,
  approve,
  byRole,
  commitsTouching,
  document,
  filesOf,
  gives,
  moduleOf,
  noteOf,
  object,
  rolesOf,
  taskOf,
} from "./script.ts";

const auto = { preset: "auto" };
const flow =
  (name, more = {}) =>
  () => [gives({ flow: name, ...more })];
const BROKEN = { "src/answer.js": "module.exports = 41;\n" };
const repair = () => [writeFile("src/answer.js", "module.exports = 42;\n"), done];

test("a one-line fix gets one engineer and no ceremony", async () => {
  const engineer = () => [writeFile("src/answer.js", "module.exports = 6 * 7;\n"), done];
  const team = await scratchTeam({ play: byRole({ assessor: flow("direct"), engineer }) });
  const { code, json } = await team.cli("run", "Show how the answer comes about", ...team.flags, "--json");
  expect([code, json.status]).toEqual([0, "complete"]);
  expect(rolesOf(team)).toEqual(["assessor", "engineer"]);
  expect(team.model.requests).toHaveLength(2);
  expect(filesOf(team)).toEqual(["src/answer.js"]);
});

test("a diff that touches auth gets the auditor although it was judged low-risk", async () => {
  const team = await scratchTeam({
    files: { "src/gate.js": "module.exports = (user) => false;\n" },
    play: byRole({
      assessor: flow("direct"),
      engineer: ({ n }) => [
        writeFile("src/gate.js", `module.exports = (user) => user.password ${n > 1 ? "===" : "=="} "x";\n`),
        done,
      ],
      "security-auditor": ({ n }) => [n === 1 ? object("Loose comparison", { file: "src/gate.js" }) : approve],
    }),
  });
  expect((await team.run(auto)).status).toBe("complete");
  expect(rolesOf(team).slice(1, 5)).toEqual(["engineer", "skeptic", "security-auditor", "engineer"]);
  expect(team.cuesOf("security-auditor")).toHaveLength(2);
  expect(team.onBranch("src/gate.js")).toContain("===");
});

test("learnings and the status note land once, and the next team's briefs hold the learnings", async () => {
  const learnings = [
    {
      kind: "pattern",
      title: "Counts start at two",
      domain: "counting",
      text: "One is never enough.",
      fix: "Use two.",
    },
  ];
  const team = await scratchTeam({
    play: byRole({
      assessor: flow("reviewed", { reviewFocus: "An off-by-one in the count." }),
      engineer: ({ n }) => [...moduleOf("count", n), gives({ openItems: ["The answer has no docs"] })],
      skeptic: ({ n }) => [
        n === 1 && !team.onBranch("src/count.js") ? object("The count is too low", { file: "src/count.js" }) : approve,
      ],
      "learning-extractor": () => [gives({ learnings })],
    }),
  });
  expect((await team.run(auto)).status).toBe("complete");
  expect(team.cuesOf("skeptic")[0].news).toContain("An off-by-one in the count.");
  expect(team.cuesOf("learning-extractor")[0].news).toContain("The count is too low");
  expect(team.onBranch(".agentic/learnings.md")).toMatch(/## \[LRN-\d{8}-001\] Counts start at two/);
  expect(noteOf(team)).toMatch(/Status: complete.*The answer has no docs.*\[x\] The checks pass/s);
  expect([commitsTouching(team, ".agentic"), commitsTouching(team, "docs/team-up/status")]).toEqual([1, 1]);

  expect((await team.cli("merge")).code).toBe(0);
  const before = team.cues.length;
  expect((await team.cli("ask", "investigator", "How are things counted?", ...team.flags.slice(2))).code).toBe(0);
  expect(team.cues[before].news).toContain("One is never enough.");
});

test("--until repeats the chosen flow, tells each round what is missing, and closes once", async () => {
  const round = ({ task }) => Number(task.split("/")[1]);
  const team = await scratchTeam({
    play: byRole({
      assessor: flow("reviewed"),
      engineer: (cue) => [...moduleOf("count", round(cue)), done],
      "goal-condition-evaluator": (cue) => [gives({ met: round(cue) === 2, remaining: "The count is 1 of 2." })],
    }),
  });
  expect((await team.run({ ...auto, until: "the count is two" })).status).toBe("complete");
  const [first, second] = team.cuesOf("engineer");
  expect(first.news).toContain("the count is two");
  expect(second.news).toContain("The count is 1 of 2.");
  expect(team.cuesOf("skeptic")).toHaveLength(2);
  expect(commitsTouching(team, "docs/team-up/status")).toBe(1);
  expect(noteOf(team)).toContain("Status: complete");
});

test("--until fails at its cap, and writes no closing note", async () => {
  const team = await scratchTeam({
    play: byRole({ assessor: flow("direct"), "goal-condition-evaluator": () => [gives({ met: false })] }),
  });
  expect((await team.run({ ...auto, until: "never" })).status).toBe("failed");
  expect(team.cuesOf("goal-condition-evaluator")).toHaveLength(5);
  expect(filesOf(team)).toEqual([]);
});

test("secure audits all code, after a threat model and the skeptic", async () => {
  const team = await scratchTeam({
    play: byRole({
      assessor: flow("secure"),
      architect: (cue) => [document(cue), done],
      engineer: () => [...moduleOf("plain"), done],
    }),
  });
  expect((await team.run(auto)).status).toBe("complete");
  expect(rolesOf(team)).toEqual(["assessor", "architect", "skeptic", "engineer", "skeptic", "security-auditor"]);
  expect(team.cuesOf("architect")[0].news).toContain("threat model");
});

test("low confidence starts no engineer, and the note says what the team waits for", async () => {
  const team = await scratchTeam({
    play: byRole({
      debugger: () => [gives({ confidence: "low", rootCause: "Perhaps the cache." })],
      engineer: () => [...moduleOf("cache"), done],
    }),
  });
  const waiting = await team.run({ preset: "bugfix" });
  expect(waiting.status).toBe("waiting");
  expect(waiting.questions[0].text).toContain("Perhaps the cache.");
  expect(rolesOf(team)).toEqual(["debugger"]);
  expect((await team.cli("status", "--note")).stdout).toMatch(
    /Status: blocked.*diagnose: Did it.*Waiting for user \(q1\)/s,
  );

  expect((await answer(team, "It is the cache key.")).status).toBe("complete");
  expect(team.cuesOf("engineer")[0].news).toMatch(/It is the cache key.*Perhaps the cache/s);
});

test.for([
  ["bugfix", "The answer is off by one"],
  ["auto", "Fix the failing answer test"],
])("%s starts on a failing base when its repair is the task", async ([preset, goal]) => {
  const team = await scratchTeam({
    files: BROKEN,
    play: byRole({
      assessor: flow("bugfix"),
      debugger: () => [gives({ confidence: "High", repairsBase: true })],
      engineer: repair,
    }),
  });
  expect((await team.run({ preset, goal })).status).toBe("complete");
  expect(team.cuesOf("debugger")[0].news).toContain("The checks failed before the team began");
  expect(team.onBranch("src/answer.js")).toContain("42");
});

test("auto pays no model on a failing base that the goal does not speak of", async () => {
  const team = await scratchTeam({ files: BROKEN });
  const { questions } = await team.run({ ...auto, goal: "Add a greeting, with tests" });
  expect(questions.map(({ kind }) => kind)).toEqual(["base"]);
  expect(team.model.requests).toEqual([]);
});

test("bugfix pays no model when a check cannot run at all", async () => {
  const team = await scratchTeam({ config: { checks: { test: "no-such-runner" } } });
  expect((await team.run({ preset: "bugfix" })).questions.map(({ kind }) => kind)).toEqual(["base"]);
  expect(team.model.requests).toEqual([]);
});

test("a failure that the debugger finds to be another matter goes to the user before any fix", async () => {
  const team = await scratchTeam({
    files: { "tests/old.test.js": specOf("answer", "it === 0", "an old failure") },
    play: byRole({
      debugger: () => [gives({ confidence: "High", repairsBase: false })],
      engineer: () => [...moduleOf("cache"), done],
    }),
  });
  const { questions } = await team.run({ preset: "bugfix" });
  expect(questions.map(({ kind }) => kind)).toEqual(["base"]);
  expect(rolesOf(team)).toEqual(["debugger"]);
  const view = await answer(team, "accept");
  expect(view.status).toBe("complete");
  expect(taskOf(view, "fix").checks[0].verdict).toBe("tolerated");
  expect(team.cuesOf("engineer")[0].news).toMatch(/leave them.*an old failure/);
});
