import { describe, expect, test } from "vitest";
import { report, scratchTeam, specOf, writeFile } from "../support/team.ts";
import { filesOn, scopeIn, sentTo, statuses } from "./support.ts";

const CODE = {
  types: { "src/contract.js": "module.exports = 'v1';\n" },
  backend: { "src/backend.js": "module.exports = 1;\n" },
  frontend: { "src/frontend.js": "module.exports = 2;\n" },
  tests: { "tests/whole.test.js": specOf("whole", "it === 3") },
  integrate: { "src/whole.js": "module.exports = require('./backend.js') + require('./frontend.js');\n" },
  build: { "src/widget.js": "module.exports = 'widget';\n" },
};

function play(cue) {
  const { role, task, n } = cue;
  if (role === "interviewer")
    return n === 1
      ? [report("NEEDS_CONTEXT", { summary: "1. Who is it for?" })]
      : [report("DONE", { summary: "Goal: SHARED-CONTEXT" })];
  if (cue.news.includes(`# Task ${task}: review`)) return [report("APPROVED")];
  const documents = scopeIn(cue).map((file) => [file, `# ${task}\n`]);
  const files = [...documents, ...Object.entries(CODE[task] ?? {})];
  return [
    ...files.map(([file, text]) => writeFile(file, text)),
    report("DONE", { summary: `RESULT-OF-${task}`, result: { confidence: "High" } }),
  ];
}

const TYPES = [
  {
    preset: "feature",
    folder: "feature-try-it",
    deliverable: "implementation-summary.md",
    compiler: "backend",
    shown: "contract",
  },
  {
    preset: "debug",
    folder: "debug-try-it",
    deliverable: "root-cause-analysis.md",
    compiler: "analyst",
    shown: "cause",
    gates: ["confirm", "feedback"],
  },
  {
    preset: "research",
    folder: "research-evaluation-try-it",
    deliverable: "evaluation-report.md",
    compiler: "analyst",
    shown: "survey",
  },
  { preset: "design", folder: "design-try-it", deliverable: "component-spec.md", compiler: "designer", shown: "draft" },
  {
    preset: "brainstorm",
    folder: "brainstorm-try-it",
    deliverable: "brainstorm-output.md",
    compiler: "facilitator",
    shown: "clusters",
  },
  {
    preset: "productivity",
    folder: "productivity-try-it",
    deliverable: "productivity-report.md",
    compiler: "compounder",
    shown: "audit",
  },
  {
    preset: "planning",
    folder: "plan-roadmap-try-it",
    deliverable: "roadmap.md",
    compiler: "strategist",
    shown: "outline",
  },
];

describe.each(TYPES)(
  "$preset",
  ({ preset, folder, deliverable, compiler, shown, gates = ["interview", "feedback"] }) => {
    test("waits for the user at each gate, and a teammate compiles the result", async () => {
      const team = await scratchTeam({ play });
      let view = await team.run({ preset });
      let asked = "";
      for (const gate of gates) {
        expect(view.questions.map(({ task }) => task)).toEqual([gate]);
        expect(statuses(view).compile).toBe("pending");
        asked = view.questions[0].text;
        await team.operate("answer", { question: view.questions[0].id, text: `ANSWER-TO-${gate}` });
        view = await team.resume();
      }
      expect(view.status).toBe("complete");
      expect(asked).toContain(`RESULT-OF-${shown}`);
      expect(team.git("show", /git show (\S+)/.exec(asked)[1])).toMatch(/^# /);
      expect(sentTo(team, "lead")).toBe("");

      const compile = team.cues.find(({ task }) => task === "compile");
      expect(compile.member).toBe(compiler);
      expect(compile.news).toContain("ANSWER-TO-feedback");
      const later = gates[0] === "interview" ? team.cues.filter(({ role }) => role !== "interviewer") : [];
      for (const { news } of later) expect(news.split("SHARED-CONTEXT")).toHaveLength(2);

      expect(team.onBranch(`docs/teams/${folder}/${deliverable}`)).toBe("# compile\n");
      expect(team.onBranch(`docs/teams/${folder}/README.md`)).toMatch(/status: completed.*RESULT-OF-compile/s);
      expect(team.onBranch("docs/teams/README.md")).toContain(`(${folder}/${deliverable})`);
      const numbers = filesOn(team).flatMap((file) => /\/tasks\/(\d+)-/.exec(file)?.[1] ?? []);
      expect(new Set(numbers).size).toBe(numbers.length);
    });

    test("runs unattended with --no-feedback", async () => {
      const team = await scratchTeam({ play });
      const view = await team.run({ preset, feedback: false });
      expect(view.status).toBe("complete");
      expect(view.decisions).toEqual([]);
      expect(team.cuesOf("interviewer")).toEqual([]);
      expect(sentTo(team, compiler)).toContain(
        `RESULT-OF-${preset === "productivity" ? "refine" : shown === "contract" ? "tests" : shown}`,
      );
      expect(team.onBranch(`docs/teams/${folder}/${deliverable}`)).toBe("# compile\n");
    });
  },
);

test("a mode changes the author and the deliverable, and one that is not written leaves the team's row partial", async () => {
  const team = await scratchTeam({ play: (cue) => (cue.task === "compile" ? undefined : play(cue)) });
  await team.run({ preset: "planning", mode: "adr", feedback: false });
  expect(team.cuesOf("architect").at(-1).news).toContain("docs/teams/plan-adr-try-it/adr.md");
  expect(team.onBranch("docs/teams/README.md")).toContain("| partial |");
});

test("brainstormers do not see each other's ideas", async () => {
  const team = await scratchTeam({ play });
  await team.run({ preset: "brainstorm", feedback: false, maxAgents: 1 });
  for (const member of ["visionary", "realist"]) expect(team.cuesOf(member)[0].request.raw).not.toContain("RESULT-OF");
  expect(team.cuesOf("facilitator")[0].news).toMatch(/RESULT-OF-ideas-visionary.*RESULT-OF-ideas-realist/s);
});

test.each([true, false])("code-review digs after its gate and merges the findings (feedback: %s)", async (feedback) => {
  const findings = [{ severity: "Major", title: "The answer is hard-coded", file: "src/answer.js", line: 1 }];
  const team = await scratchTeam({
    play: ({ task }) => [
      report("DONE", { summary: `RESULT-OF-${task}`, findings: /^(security|quality)$/.test(task) ? findings : [] }),
    ],
  });
  let view = await team.run({ preset: "code-review", feedback });
  if (feedback) {
    expect(view.questions[0].text).toContain("RESULT-OF-survey-performance");
    await team.operate("answer", { question: view.questions[0].id, text: "LOOK-AT-ANSWER" });
    view = await team.resume();
    expect(team.cuesOf("performance")[1].news).toContain("LOOK-AT-ANSWER");
  }
  expect(team.cuesOf("quality").at(-1).news).toMatch(/RESULT-OF-security.*hard-coded.*RESULT-OF-performance/s);
  expect(view).toMatchObject({ status: "failed", branch: null, findings: [{ ...findings[0], blocking: true }] });
});
