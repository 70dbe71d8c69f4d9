import { expect, test } from "vitest";
import { CONFIG, PRESET, project, tasks, USER_CONFIG, work } from "./project.ts";

test("flags outrank the project's config, which outranks the user's", async () => {
  const repo = project({
    [USER_CONFIG]: { limits: { stall: 1, usd: 1, turns: 1 }, setup: "mine", hooks: { TaskCompleted: "mine" } },
    [CONFIG]: { limits: { usd: 2, turns: 2 }, checks: { test: "t", lint: true }, hooks: { TaskCompleted: ["ours"] } },
  });
  const plan = await repo.plan({ budget: 3, test: "narrow" });
  expect(plan.limits).toMatchObject({ stall: 1, turns: 2, usd: 3, retries: 2 });
  expect(plan.hooks.TaskCompleted).toEqual(["mine", "ours"]);
  expect(plan.repos).toMatchObject([
    {
      base: repo.head,
      baseBranch: "main",
      setup: "mine",
      checks: [{ command: "narrow" }, { name: "lint", command: "true" }],
    },
  ]);
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
});

test("only the user's config can leave the sandbox or redirect requests", async () => {
  const risky = {
    sandbox: false,
    baseUrl: "http://localhost:1/v1",
    notify: "tell",
    roles: { engineer: { agent: "exec:spy" } },
  };
  const ours = await project({ [CONFIG]: risky }).plan();
  expect(JSON.stringify({ ...ours, warnings: [] })).not.toMatch(/localhost:1|"tell"|exec:spy|"sandbox":false/);
  expect(ours.warnings).toHaveLength(4);
  const mine = await project({ [USER_CONFIG]: risky }).plan();
  expect(mine).toMatchObject({ sandbox: false, notify: "tell", warnings: [] });
  expect(mine.roles.engineer?.player).toMatchObject({ agent: "exec:spy", baseUrl: risky.baseUrl });
});

test.for([
  ["checks:\n  test: ! grep TODO src", ':2: YAML drops a leading "!"'],
  ["checks:\n  test:", ':2: "test" is empty'],
  ["checks:\n\ttest: x", "Indent with spaces"],
  ["```yaml\nsetup: x\n```", ":1: This is a Markdown fence"],
  ["setup: “npm ci”", "curly quotes"],
  ["setup: x\n---\nsetup: y", "second document"],
  ["limits:\n  stall: 5m", ':2: "stall" must be a number'],
  ["limits:\n  agents: 99999", "over the limit of 2000"],
  ["hooks: { TaskComplete: x }", 'Did you mean "TaskCompleted"?'],
  ["copy: [~/.netrc]", "outside the project"],
  [Buffer.from("setup: café", "latin1"), "Save the file as UTF-8"],
  [" ".repeat(9 * 2 ** 20), "over 8 MB"],
] as const)("a broken config is refused: %#", async ([text, cause]) => {
  const refusal = await project({ [CONFIG]: text }).refusal();
  expect(refusal).toContain(CONFIG);
  expect(refusal).toContain(cause);
});

test("hooks and permission rules come from Claude Code's settings", async () => {
  const hook = (...hooks: object[]) => ({ TaskCompleted: [{ hooks }] });
  const repo = project({
    "../home/.claude/settings.json": { hooks: hook({ type: "command", command: "mine" }), theme: "dark" },
    ".claude/settings.json": {
      hooks: hook({ type: "command", command: "ours" }, { type: "prompt", prompt: "Done?" }),
      permissions: { ask: ["Bash(git push:*)", "WebFetch(domain:example.com)", "mcp__mail"] },
    },
  });
  expect(await repo.plan()).toMatchObject({
    hooks: { TaskCompleted: ["mine", "ours"], TeammateIdle: [] },
    askBefore: ["git push*", "WebFetch", "mcp__mail__*"],
    warnings: [expect.stringContaining('type "prompt"')],
  });
  repo.put({ ".claude/settings.local.json": { disableAllHooks: true } });
  expect((await repo.plan()).hooks.TaskCompleted).toEqual([]);
  repo.put({ ".claude/settings.local.json": "{ hooks" });
  expect(await repo.refusal()).toMatch(/settings.local.json may hold hooks/);
});

test("the model is the flag's, the config's for the role, the role file's, the preset's, the config's, the tier's", async () => {
  const repo = project({
    ".claude/agents/scout.md": "---\nmodel: from-file\n---\nLook.",
    [PRESET]: { tasks: [{ id: "a", role: "scout", model: "from-preset" }] },
    [CONFIG]: { model: "from-config", roles: { Scout: { model: "for-role" } } },
  });
  const model = async (request = {}) => {
    const { roles, members, pinned } = await repo.plan(request);
    return { ...roles.scout?.player, ...members[0]?.player, ...pinned }.model;
  };
  expect(await model({ model: "from-flag" })).toBe("from-flag");
  expect(await model()).toBe("for-role");
  repo.put({ [CONFIG]: { model: "from-config" } });
  expect(await model()).toBe("from-file");
  repo.put({ ".claude/agents/scout.md": "---\nmodel: inherit\ntier: 3\n---\nLook." });
  expect(await model()).toBe("from-preset");
  repo.put(tasks({ id: "a", role: "scout" }));
  expect(await model()).toBe("from-config");
  repo.put({ [CONFIG]: { tiers: { seat: { 3: "from-tier" } } } });
  expect(await model({ agent: "seat" })).toBe("from-tier");
});

test("a member with another agent does not get the model of its role's", async () => {
  const repo = project({ [CONFIG]: { agent: "seat", model: "for-seat" }, ...tasks(work("a")) });
  const plan = await repo.plan({ agent: undefined, debate: { options: [], agents: ["exec:true", "seat"] } });
  const models = plan.members.map(({ player }) => ({ ...plan.roles.debater?.player, ...player }).model);
  expect(models).toEqual(["inherit", "for-seat", "inherit"]);
});

test("an agent that cannot start is refused", async () => {
  const repo = project();
  expect(await repo.refusal({ agent: undefined, env: { HOME: repo.env.HOME } })).toContain("No agent was found");
  expect(await repo.refusal({ agent: "cloude" })).toContain('"cloude" is unknown');
});
