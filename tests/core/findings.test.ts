import { expect, test } from "vitest";
import { getTask } from "../../src/core/lookup.ts";
import { meansYes, opensWith } from "../../src/core/questions.ts";
import { tally } from "../../src/core/tally.ts";
import { report, scratchTeam } from "../support/team.ts";
import { drivenTeam } from "./driven.ts";

const FLAW = { severity: "Major", title: "Loses data", file: "notes.md" };

/** Plays one round of review for each list of findings. */
function reviewed(role, ...rounds) {
  const team = drivenTeam([{ id: "a", member: "a", review: [{ role }] }]);
  for (const [round, findings] of rounds.entries()) {
    team.submit("a", [`${round}.md`]);
    team.check("passed");
    team.submit(role, [], { status: "APPROVED", findings });
  }
  return team;
}

test("a milder finding of the same name does not hide a worse one", () => {
  const { state } = reviewed(
    "reviewer",
    [FLAW],
    [
      { ...FLAW, severity: "Critical" },
      { ...FLAW, severity: "Minor" },
    ],
  );
  expect(getTask(state, "a").stage).toBe("working");
});

test.each([
  { file: "./notes.md" },
  { file: undefined },
  { title: "[PREV: F1] Still wrong" },
  { id: "F1", title: "Other words" },
  { title: "loses data." },
])("a skeptic's finding that comes back as %j escalates at once", (again) =>
  expect([...reviewed("skeptic", [FLAW], [{ ...FLAW, ...again }]).state.questions.values()]).toMatchObject([
    { kind: "findings" },
  ]),
);

test("a reviewer's findings survive a second report, and an escalation", () => {
  const [twice, escalated] = [reviewed("reviewer"), reviewed("reviewer")];
  for (const team of [twice, escalated]) {
    team.submit("a", ["a.md"]);
    team.check("passed");
    team.as("reviewer", { type: "report", report: { status: "NEEDS_REVISION", summary: "No.", findings: [FLAW] } });
    team.submit("reviewer", [], { status: team === twice ? "APPROVED" : "ESCALATED" });
  }
  expect(getTask(twice.state, "a").feedback.detail).toContain("Loses data");
  expect(escalated.state.questions.get("q1").text).toContain("Loses data");
});

test.each([{ result: { findings: [FLAW] } }, { finding: [FLAW] }])(
  "findings given as %j do not pass for none",
  async (said) => {
    const team = await scratchTeam({
      tasks: [{ id: "a", review: ["qa-reviewer"] }],
      play: ({ role }) => (role === "engineer" ? undefined : [report("APPROVED", said)]),
    });
    expect((await team.run()).status).toBe("waiting");
  },
);

test("only a plain answer agrees", () => {
  const plain = [
    "yes",
    "Y",
    " **Approve.** Mind the cache.",
    "accept the change",
    "OK, go on",
    "allow - once",
    "Approved\nAdd a test too.",
  ];
  const hedged = [
    "Accept nothing",
    "allow only reads",
    "approve if it has tests",
    "yes?",
    "yesterday's plan",
    "no",
    "okay-ish",
  ];
  expect([...plain, ...hedged].filter(meansYes)).toEqual(plain);
  expect(["defer", "Defer them.", "Defer nothing, fix it"].map((answer) => opensWith(answer, "defer"))).toEqual([
    true,
    true,
    false,
  ]);
});

test("one vote among deferrals is no consensus", () => {
  const outcomeOf = (...choices) => tally(choices.map((choice) => ({ choice, confidence: "Low" }))).outcome;
  expect([outcomeOf("a", null, null), outcomeOf("a", "a", null)]).toEqual(["split", "consensus"]);
});
