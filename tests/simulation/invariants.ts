// What must hold of any history, whatever members, users and machines did.
import assert from "node:assert/strict";
import { budgetOf } from "../../src/core/budget.ts";
import { evolve, moveClock } from "../../src/core/evolve.ts";
import { getLine, getMember, getTask, writesOf } from "../../src/core/lookup.ts";
import { isFinished } from "../../src/core/task.ts";

/** Folds a step into `state` as a resume would, from its stored form, and checks the rules at every event. */
export function replayChecked(state, step, also = () => {}) {
  const { at, events } = JSON.parse(JSON.stringify(step));
  moveClock(state, at);
  for (const event of events) {
    checkBefore(state, event);
    also(state, event);
    evolve(state, event);
  }
  checkAtRest(state);
}

function checkBefore(state, event) {
  if (event.type === "DutyTaken") {
    const task = getTask(state, event.duty.task);
    assert(
      task.spec.after.every((id) => isFinished(getTask(state, id))),
      `the blocked task ${task.id} was started`,
    );
    assert(!isFinished(task), `the finished task ${task.id} was started again`);
    if (event.duty.review) assert.notEqual(event.member, task.member, "an author reviews its own work");
  }
  if (event.type === "TurnBegan") assert(state.working.size < budgetOf(state, "").agents, "too many members at work");
  if (event.type === "BatchLanded") {
    const { batch } = getLine(state, event.repo);
    for (const { task: id } of batch.commits) checkLanding(state, getTask(state, id), batch, event.checks);
  }
  if (event.type === "TaskCompleted") {
    const task = getTask(state, event.task);
    const held = task.spec.red || task.spec.hold;
    assert(!task.attempt?.snapshot || task.landed || held, `${task.id} was completed without landing`);
  }
}

function checkLanding(state, task, batch, checks) {
  assert.equal(task.status, "in_progress", `${task.id} landed while ${task.status}`);
  if (writesOf(state, task) === "code") {
    const passed = checks.some(({ tree, verdict }) => tree === batch.tree && ["passed", "flaky"].includes(verdict));
    assert(passed, `${task.id} landed on a tree whose checks did not pass`);
  }
  for (const { role } of task.spec.review ?? []) {
    assert(task.attempt.reviews[role]?.approved, `${task.id} landed without the approval of ${role}`);
  }
  assert(
    task.findings.every(({ status, severity }) => status !== "open" || severity === "Minor"),
    `${task.id} landed with an open finding`,
  );
}

function checkAtRest(state) {
  const duties = [...state.onDuty].map(({ duty }) => `${duty.task} ${duty.review}`);
  assert.equal(new Set(duties).size, duties.length, "a duty has two members");
  for (const { duty, name } of state.onDuty) {
    assert(["pending", "in_progress"].includes(getTask(state, duty.task).status), `${name} holds a task that is over`);
  }
  for (const job of state.jobs.values()) {
    if (job.kind === "turn") assert.equal(getMember(state, job.member).turn?.job, job.id, "a turn has no member");
  }
  assert.equal(state.unfinished, [...state.tasks.values()].filter((task) => !isFinished(task)).length);
}

/** Two states are the same if they would be stored the same. */
export function assertSameState(one, other) {
  const stored = (state) =>
    JSON.parse(
      JSON.stringify(state, (_, value) => (value instanceof Map || value instanceof Set ? [...value] : value)),
    );
  assert.deepEqual(stored(one), stored(other));
}
