import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/core/plan.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { initialState } from "../../src/core/state.ts";
import { step } from "../../src/core/step.ts";
import { tally } from "../../src/core/tally.ts";

const SEED = { seed: 11, numRuns: 150 };

const pairs = (list) => list.flatMap((one) => list.filter((other) => other !== one).map((other) => [one, other]));
const bothWays = (edges) =>
  edges.flatMap(([one, other]) => [
    [one, other],
    [other, one],
  ]);

/** Each topology's edges between workers, built from its description in docs/squads.md. */
const EDGES = {
  mesh: (workers) => pairs(workers),
  "hub-and-spoke": () => [],
  pipeline: (workers) => workers.slice(1).map((next, at) => [workers[at], next]),
  "point-to-point": (workers) => bothWays(workers.flatMap((one, at) => (at % 2 === 1 ? [[workers[at - 1], one]] : []))),
  star([dispatcher, ...middle]) {
    const aggregator = middle.pop();
    if (middle.length === 0) return [[dispatcher, aggregator]];
    return middle.flatMap((worker) => [
      [dispatcher, worker],
      [worker, aggregator],
    ]);
  },
  tree(workers) {
    const parents = [];
    const children = [...workers];
    while (children.length > parents.length * 5) parents.push(children.shift());
    return bothWays(children.map((child) => [parents[parents.push(parents.shift()) - 1], child]));
  },
  adversarial(workers) {
    const not = (colour) => workers.filter((name) => !name.includes(colour));
    return [...pairs(not("-red-")), ...pairs(not("-blue-"))];
  },
};

const squadShape = fc.record({
  topology: fc.constantFrom(...Object.keys(EDGES)),
  led: fc.boolean(),
  colours: fc.array(fc.constantFrom("red", "blue", "purple"), { minLength: 2, maxLength: 14, size: "max" }),
});

function squadsOf(shapes) {
  return shapes.map(({ topology, led, colours }, at) => ({
    name: `s${at}`,
    topology,
    leader: led ? `s${at}-leader` : undefined,
    workers: colours.map((colour, index) => `s${at}-${colour}-${index}`),
  }));
}

function routesOf(squads) {
  const routes = squads.flatMap(({ topology, leader, workers }) => [
    ...EDGES[topology](workers, leader),
    ...bothWays(leader ? workers.map((worker) => [leader, worker]) : []),
    ...(leader ? [leader] : workers).map((name) => [name, "lead"]),
  ]);
  return new Set(routes.map((route) => route.join(">")));
}

/** A team in which every member is in a turn, on a task named after it. */
function teamOf(squads) {
  const role = (name, writes, leads) => [name, { name, writes, leads, skills: [], player: { agent: "seat" } }];
  const task = (member, role, squad) => ({ id: member, do: "Work.", after: [], member, role, squad });
  const tasks = squads.flatMap(({ name, leader, workers }) => [
    ...(leader ? [task(leader, "leader", name)] : []),
    ...workers.map((worker) => task(worker, "worker", name)),
  ]);
  const plan = {
    team: "t",
    repos: [{ name: ".", base: "base", checks: [], copy: [] }],
    roles: Object.fromEntries([
      role("lead", "nothing", "team"),
      role("leader", "nothing", "squad"),
      role("worker", "code"),
    ]),
    members: [{ name: "lead", role: "lead" }],
    squads,
    tasks,
    limits: { ...DEFAULT_LIMITS, agents: 100 },
    hooks: { TaskCompleted: [], TeammateIdle: [] },
    pinned: {},
    branch: true,
  };
  const state = initialState(plan, {}, 0);
  for (const type of ["formTeam", "resume"]) step(state, { type }, 0);
  return (name, action) => {
    try {
      return step(state, { ...action, by: { name, turn: state.members.get(name).turn.job } }, 0).events;
    } catch (error) {
      if (error instanceof Refusal) return [];
      throw error;
    }
  };
}

const recipients = (events) => events.flatMap((event) => (event.type === "MessageSent" ? event.to : []));

test("messages, broadcasts, notes and hand-overs take exactly the routes of the topology", () => {
  fc.assert(
    fc.property(fc.array(squadShape, { minLength: 1, maxLength: 2 }), fc.nat(), (shapes, pick) => {
      const squads = squadsOf(shapes);
      const routes = routesOf(squads);
      const names = squads.flatMap(({ leader, workers }) => [...(leader ? [leader] : []), ...workers]);
      const from = names[pick % names.length];
      const others = names.filter((name) => name !== from);
      const reachable = (list) => list.filter((to) => routes.has(`${from}>${to}`));
      const act = teamOf(squads);

      const direct = ["lead", ...others].flatMap((to) =>
        recipients(act(from, { type: "sendMessage", to, text: "Hi" })),
      );
      expect(direct).toEqual(reachable(["lead", ...others]));
      expect(recipients(act(from, { type: "sendMessage", to: "*", text: "Hi" }))).toEqual(reachable(others));
      expect(others.filter((task) => act(from, { type: "addNote", task, text: "Hi" }).length > 0)).toEqual(
        reachable(others),
      );
      const takers = others.filter(
        (member) => teamOf(squads)(from, { type: "assignTask", task: from, member }).length > 0,
      );
      expect(takers).toEqual(from.endsWith("leader") ? [] : reachable(others).filter((to) => !to.endsWith("leader")));
    }),
    SEED,
  );
});

const vote = (choice, more) => ({ choice, confidence: "Medium", ...more });

test("the tally does not depend on the debaters' order", () => {
  const wording = fc.constantFrom("SQLite", "sqlite.", "Use SQLite", "Postgres", "PostgreSQL", "files", "Files");
  const anyVote = fc.record({
    choice: fc.option(wording),
    confidence: fc.constantFrom("High", "Medium", "Low"),
    critical: fc.boolean(),
    sameAs: fc.array(wording, { maxLength: 1 }),
  });
  const orders = fc
    .array(anyVote, { minLength: 2, maxLength: 7 })
    .chain((votes) => fc.tuple(fc.constant(votes), fc.shuffledSubarray(votes, { minLength: votes.length })));
  fc.assert(
    fc.property(orders, ([votes, shuffled]) => void expect(tally(shuffled)).toEqual(tally(votes))),
    { ...SEED, numRuns: 1000 },
  );
});

test.each([
  ["consensus", "SQLite", [vote("Use SQLite."), vote("SQLite"), vote("**sqlite**")]],
  ["consensus", "event bus", [vote("an event-bus"), vote("event bus"), vote(null)]],
  ["consensus", "Postgres", [vote("Postgres"), vote("PostgreSQL 16", { sameAs: ["postgres"] })]],
  ["majority", "a", [vote("a"), vote("a"), vote("b", { critical: true })]],
  ["split", null, [vote("a"), vote("a"), vote("b", { critical: true, confidence: "High" })]],
  ["split", null, [vote("a"), vote("a"), vote("b"), vote("c")]],
  ["split", null, [vote("C"), vote("C++"), vote("C#")]],
  ["split", null, [vote("React"), vote("React Native"), vote("not React")]],
  ["split", null, [vote(null), vote(null)]],
])("%s for %s: case %#", (outcome, choice, votes) => {
  expect(tally(votes)).toEqual({ outcome, choice });
});
