import { DEFAULT_LIMITS } from "../../src/core/plan.ts";

const role = (name, more) => [
  name,
  {
    name,
    description: name,
    prompt: `Be a ${name}.`,
    writes: "code",
    skills: [],
    player: { agent: "simulated" },
    ...more,
  },
];

const ROLES = Object.fromEntries([
  role("engineer"),
  role("writer", { writes: "documents" }),
  role("researcher", { writes: "nothing" }),
  role("debater", { writes: "nothing" }),
  role("reviewer", { writes: "nothing" }),
  role("skeptic", { writes: "nothing", adversarial: true }),
  role("lead", { writes: "nothing", leads: "team" }),
  role("squad-leader", { writes: "nothing", leads: "squad" }),
]);

/** A plan for tests of the core, which need no repository. Tasks default to engineers. */
export function planOf(tasks, { limits, ...more } = {}) {
  return {
    team: "team",
    goal: "Try it.",
    source: "test",
    root: "/nowhere",
    repos: [{ name: ".", base: "c0", checks: [{ name: "test", command: "test" }], copy: [] }],
    roles: ROLES,
    members: [],
    squads: [],
    tasks: tasks.map((task) => ({ role: "engineer", do: `Do ${task.id}.`, after: [], ...task })),
    context: [],
    limits: { ...DEFAULT_LIMITS, ...limits },
    hooks: { TaskCompleted: [], TeammateIdle: [] },
    pinned: {},
    sandbox: true,
    feedback: true,
    delegate: true,
    repair: false,
    branch: true,
    askBefore: [],
    artifacts: "docs",
    warnings: [],
    ...more,
  };
}
