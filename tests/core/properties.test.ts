// Commands in any order, with any outcome for any job: not even an executor is trusted to make sense.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/core/refusal.ts";
import { initialState } from "../../src/core/state.ts";
import { step } from "../../src/core/step.ts";
import { dice } from "../simulation/dice.ts";
import { assertSameState, replayChecked } from "../simulation/invariants.ts";
import { randomPlan } from "../simulation/scenario.ts";

const choice = fc.nat(1000);
const moves = fc.array(fc.record({ kind: fc.nat(19), one: choice, other: choice }), {
  minLength: 40,
  maxLength: 300,
  size: "max",
});
function at(items, index) {
  const all = [...items];
  return all[index % all.length];
}

function outcomeFor(job, index, seq) {
  const commit = `c${seq}`;
  const path = at(["notes.md", "tests/a", "src/t0/code", "check.sh"], index);
  const change = {
    path,
    kind: "edited",
    content: commit,
    test: path === "tests/a",
    guarded: path === "check.sh",
    dependencies: false,
  };
  return {
    turn: {
      kind: at(["ended", "ended", "ended", "ended", "crashed", "interrupted", "rate-limited"], index),
      error: "Gone.",
      retryInMs: 5,
    },
    snapshot: {
      commit,
      tree: commit,
      patch: `p${index % 3}`,
      changes: [change],
      dropped: [],
      markers: [],
      todos: [],
      signals: [],
    },
    check: {
      ending: at(["passed", "passed", "passed", "passed", "failed", "failed", "timed-out", "broken"], index),
      output: "",
      ms: 1,
    },
    rebase: { head: commit, conflicts: [] },
    build: job.tasks?.map((_, place) =>
      (index + place) % 7 ? { commit: `${commit}-${place}`, tree: `${commit}-${place}` } : { conflicts: [path] },
    ),
    publish: { at: job.to },
  }[job.kind];
}

function commandFor(state, jobsSeen, { kind, one, other }) {
  const member = at(state.members.values(), one);
  const by = member ? { name: member.name, turn: member.turn?.job ?? "over" } : undefined;
  const task = at(state.tasks.keys(), other);
  const user = { name: "user" };
  const working = at(state.working, one);
  const job = kind === 0 ? at(jobsSeen, one) : at(state.jobs.values(), one);
  if (kind <= 8) return job && { type: "finishJob", job: job.id, outcome: outcomeFor(job, other, state.seq) };
  const findings = other % 4 ? [] : [{ severity: "Major", title: `Flaw ${one % 2}` }];
  const report = { status: other % 9 ? "DONE" : "BLOCKED", summary: "So.", findings, noRegressionTest: "None." };
  if (kind <= 13) return working && { type: "report", report, by: { name: working.name, turn: working.turn.job } };
  if (kind === 14)
    return {
      type: "answer",
      question: at(state.questions.keys(), one) ?? "q0",
      text: at(["yes", "defer", "repair"], other),
      by: user,
    };
  if (kind === 15) return { type: state.rest ? "resume" : at(["stop", "tick", "tick", "tick"], one) };
  if (kind === 16) return by && { type: "claimTask", task, by };
  if (kind === 17) return by && { type: "assignTask", task, member: member.name, by: user };
  if (kind === 18)
    return { type: one % 5 ? "retryTask" : "skipTask", task, guidance: "", reason: "No need.", by: user };
  return by && { type: "sendMessage", to: member.name, text: "Hello.", by: user };
}

test("nothing lands without its gates, no blocked task starts, a refusal changes nothing, and replay gives the same state", () => {
  let landings = 0;
  fc.assert(
    fc.property(fc.nat(), moves, (seed, sequence) => {
      const plan = randomPlan(dice(seed));
      const [live, replayed] = [initialState(plan, {}, 0), initialState(plan, {}, 0)];
      const jobsSeen = [];
      function apply(command, now) {
        try {
          const { events } = step(live, command, now);
          if (events.length > 0) replayChecked(replayed, { at: now, events });
          jobsSeen.push(...events.flatMap((event) => (event.type === "JobRequested" ? event.job : [])));
          landings += events.filter(({ type }) => type === "BatchLanded").length;
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
        }
      }
      apply({ type: "formTeam" }, 0);
      apply({ type: "resume" }, 0);
      for (const [now, move] of sequence.entries()) {
        const command = commandFor(live, jobsSeen, move);
        if (command) apply(command, now);
      }
      assertSameState(live, replayed);
    }),
    { seed: 20270102, numRuns: 700 },
  );
  expect(landings).toBeGreaterThan(100);
});
