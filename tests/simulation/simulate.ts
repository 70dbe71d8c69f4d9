// One seeded life of a team: the real core, conductor, desk and watchdog, in a simulated world that misbehaves.
import assert from "node:assert/strict";
import { Conductor } from "../../src/conductor/conductor.ts";
import { Desk } from "../../src/conductor/desk.ts";
import { perform } from "../../src/conductor/perform.ts";
import { Watchdog } from "../../src/conductor/watchdog.ts";
import { replay } from "../../src/core/evolve.ts";
import { getLine, getMember, getTask, workOf } from "../../src/core/lookup.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { initialState } from "../../src/core/state.ts";
import { strandedTasks, teamStatus } from "../../src/core/status.ts";
import { step } from "../../src/core/step.ts";
import { simulatedClock } from "../support/simulated-clock.ts";
import { dice } from "./dice.ts";
import { assertSameState, replayChecked } from "./invariants.ts";
import { repository, suitePasses } from "./repository.ts";
import { play, randomAnswer, randomCall, randomPlan } from "./scenario.ts";

const MOST_TIMERS = 100_000;
const USER_PATIENCE = 12;

/** Throws if an invariant breaks. Gives how the team ended, and its journal. */
export async function simulate(seed, trace = () => {}) {
  const random = dice(seed);
  const git = repository();
  const plan = randomPlan(random);
  const fresh = () => initialState(plan, { ".": git.start }, 0);
  const world = {
    random,
    trace,
    git,
    clock: simulatedClock(),
    faults: random.pick([0, 0.03, 0.1, 0.2]),
    /** With a slow suite, tasks queue up and land in batches. */
    suiteMs: random.pick([2000, 30_000]),
    workspaces: new Map(),
    heard: new Map(),
    journal: [],
    /** The journal as a resume would read it, checked at every event. */
    stored: fresh(),
    sent: [],
    tips: new Set(["c0"]),
    gateChangeAccepted: false,
  };
  store(world, { at: 0, events: step(fresh(), { type: "formTeam" }, 0).events });

  let live = boot(world, fresh());
  for (let timers = 0, visits = 0; ; timers++) {
    assert(timers < MOST_TIMERS, "the team never came to rest");
    const more = await world.clock.fire();
    if (live.failure) throw live.failure;
    if (random.chance(world.faults / 15)) {
      world.clock.dropTimers();
      live = boot(world, fresh());
    } else if (random.chance(world.faults / 8)) live.asUser(...randomCall(live.conductor.state, random));
    else if (live.isQuiet() && teamStatus(world.stored) !== "running") {
      if (teamStatus(world.stored) !== "waiting" || ++visits > USER_PATIENCE) break;
      visit(world, live);
    } else assert(more, "the team is running, but nothing will ever happen");
  }
  checkEnd(world, live.conductor.state);
  return { status: teamStatus(world.stored), journal: world.journal };
}

function visit({ stored, random }, live) {
  for (const { id, to } of stored.questions.values())
    if (to === "user") live.asUser("answer", randomAnswer(id, random));
  for (const { name, paused } of stored.members.values())
    if (paused) live.asUser("send_message", { to: name, text: "Go on." });
}

function store(world, each) {
  world.journal.push(JSON.stringify(each));
  for (const event of each.events) world.trace(each.at, JSON.stringify(event).slice(0, 300));
  replayChecked(world.stored, each, (state, event) => {
    if (event.type === "MessageSent") world.sent.push(event);
    if (event.type === "WaiverAccepted" && event.waiver === "gate-change") world.gateChangeAccepted = true;
    if (event.type !== "BatchLanded") return;
    const { commit } = getLine(state).batch.commits.at(-1);
    const files = world.git.filesOf(commit);
    world.tips.add(commit);
    assert(
      suitePasses(world.gateChangeAccepted ? files : { ...files, "check.sh": "strict" }),
      `the suite fails on ${commit}, which landed`,
    );
    for (const [path, content] of Object.entries(files))
      assert(!["stray", "<<<<<<<"].includes(content), `${path} landed as "${content}"`);
  });
}

function boot(world, state) {
  const { clock, random } = world;
  for (const each of world.journal) replay(state, JSON.parse(each));
  const append = (steps) => {
    for (const each of steps) store(world, each);
  };
  const conductor = new Conductor(state, append, clock);
  const watchdog = new Watchdog(conductor);
  const desk = new Desk(conductor, {
    redact: (text) => text,
    onActivity: (member, activity) => activity.kind !== "prompt" && watchdog.observe(member, activity),
  });
  const fail = (error) => {
    if (!(error instanceof Refusal)) live.failure ??= error;
  };
  const live = {
    conductor,
    started: false,
    isQuiet: () => live.started && state.seq === world.stored.seq,
    asUser: (tool, input) => perform(conductor, { name: "user" }, tool, input).catch(fail),
  };
  conductor.broken.catch(fail);
  const lanes = new Map();
  async function run(job, signal) {
    const carryOut = () =>
      carry(world, state, desk, job, signal).catch((error) => fail(error) ?? Promise.reject(error));
    if (job.kind !== "turn" && random.chance(world.faults / 10)) throw new Error("No space left on the device.");
    // As a real executor does, it runs one member's jobs in order.
    const running = (lanes.get(job.member) ?? Promise.resolve()).then(carryOut, carryOut);
    if (job.member) lanes.set(job.member, running);
    const outcome = await running;
    if (signal.aborted || random.chance(world.faults))
      clock.after(1 + random.below(5000), () => conductor.post({ type: "finishJob", job: job.id, outcome }));
    return outcome;
  }
  conductor.start(run).then(() => {
    live.started = true;
  }, fail);
  return live;
}

async function carry(world, state, desk, job, signal) {
  const { git, clock, random, faults } = world;
  if (job.kind === "turn") return turn(world, state, desk, job, signal);
  const works = job.kind === "build" && job.tasks.map((id) => getTask(state, id).work);
  await clock.sleep(random.below(job.kind === "check" ? world.suiteMs : 2000));
  if (job.kind === "snapshot") return git.snapshot(job, workspace(world, job));
  if (job.kind === "rebase") return git.rebase(job);
  if (job.kind === "build") return git.build(job.tip, works);
  if (job.kind === "publish") return git.publish(job);
  const flakes = job.trial.owner.name !== "baseline" && random.chance(faults);
  const passes = job.trial.stdin ? !flakes : suitePasses(git.overlaid(job.trial)) && !flakes;
  return {
    ending: passes ? "passed" : random.chance(0.1) && flakes ? "timed-out" : "failed",
    exitCode: passes ? 0 : 2,
    output: "",
    ms: 1,
  };
}

function workspace({ workspaces, git }, { member, placement }) {
  if (workspaces.get(member)?.id !== placement.id) {
    workspaces.set(member, { id: placement.id, files: { ...git.filesOf(placement.files ?? placement.head) } });
  }
  return workspaces.get(member).files;
}

async function turn(world, state, desk, job, signal) {
  const { clock, random, faults } = world;
  if (random.chance(faults / 10)) return { kind: "start-failed", error: "Not logged in." };
  const orders = await desk.openTurn(job.id);
  if (!orders) return { kind: "interrupted" };
  const hear = (text) => {
    const ids = [...text.matchAll(/<message id="m(\d+)"/g)].map(([, id]) => Number(id));
    assert.deepEqual(
      ids,
      ids.toSorted((one, other) => one - other),
      "messages came out of order",
    );
    world.heard.set(job.member, new Set([...(world.heard.get(job.member) ?? []), ...ids]));
  };
  // An interrupted member carries on regardless, so that its late calls are tried too.
  async function call(tool, input) {
    const { text } = await desk.call(orders.token, tool, input);
    assert(!text.startsWith("The team has stopped"), text);
    hear(text);
  }
  hear(orders.news);
  desk.observe(orders.token, { kind: "usage", usd: 0.05, tokens: 100 });
  await clock.sleep(random.below(3000));
  if (random.chance(faults / 3)) {
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
    return { kind: "interrupted" };
  }
  if (random.chance(faults / 5))
    for (let times = 0; times < 15; times++) await call("send_message", { to: "*", text: "Spam." });
  while (random.chance(job.member === "lead" ? 0.6 : faults * 2)) await call(...randomCall(state, random));
  for (const { id, to } of [...state.questions.values()])
    if (to === job.member && random.chance(0.6)) await call("answer", randomAnswer(id, random));
  if (job.readOnly && workOf(state, getMember(state, job.member))) await call("submit_plan", { plan: "Carefully." });
  else {
    const report = play(state, job.member, workspace(world, job), faults, random);
    if (report) await call("report", report);
  }
  await clock.sleep(random.below(500));
  if (random.chance(faults / 2))
    return random.pick([
      { kind: "crashed", error: "Out of memory." },
      { kind: "rate-limited", error: "429", retryInMs: 30_000 },
    ]);
  return { kind: "ended" };
}

function checkEnd(world, state) {
  const { stored, git } = world;
  assertSameState(state, stored);
  assert(git.branch() === undefined || world.tips.has(git.branch()), "the branch stands on a commit that never landed");
  for (const { message, to } of world.sent) {
    for (const name of to) {
      const kept = getMember(stored, name).inbox.some(({ id }) => id === message.id);
      assert(kept || world.heard.get(name)?.has(Number(message.id.slice(1))), `${name} never got ${message.id}`);
    }
  }
  const status = teamStatus(stored);
  const tasks = [...stored.tasks.values()];
  if (status !== "waiting") assert.equal(git.branch(), getLine(stored).tip, "the branch is behind");
  if (status === "failed") {
    assert(
      tasks.some((task) => task.status === "failed") || strandedTasks(stored).length > 0,
      "the team gave up with no task failed",
    );
    assert.deepEqual(
      [...stored.lanes.keys(), ...[...stored.onDuty].map(({ name }) => name)],
      [],
      "the team gave up with work to do",
    );
  }
}
