import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../src/agents/builtin/provider.ts";
import { agentProblem, defaultAgent } from "../../src/agents/installed.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

function pathWith(...programs) {
  const folder = scratchFolder({ "claude/a-folder": "", codex: "not executable" });
  for (const name of programs) fs.writeFileSync(path.join(folder, name), "", { mode: 0o755 });
  return folder;
}

test("the default is the first program installed, then the built-in agent if there is a key", () => {
  expect(defaultAgent({ PATH: pathWith("opencode", "gemini"), OPENAI_API_KEY: "k" })).toBe("gemini");
  expect(defaultAgent({ PATH: pathWith(), OPENAI_API_KEY: "k" })).toBe("builtin");
  expect(defaultAgent({ PATH: path.relative(".", pathWith("gemini")), OPENAI_API_KEY: " " })).toBeUndefined();
});

test.for([
  [{ agent: "cursor" }, "is unknown"],
  [{ agent: "codex" }, "npm install -g @openai/codex"],
  [{ agent: "exec: " }, "needs a command"],
  [{ agent: "builtin" }, "ANTHROPIC_API_KEY"],
  [{ agent: "builtin", model: "openai/gpt-4.1" }, "Set OPENAI_API_KEY"],
  [{ agent: "builtin", model: "ollama/qwen3" }, "--base-url"],
  [{ agent: "builtin", model: "ollama/qwen3", baseUrl: "localhost:11434" }, "not a web address"],
])("%j is refused with a remedy", ([player, remedy]) => {
  expect(agentProblem(player, { PATH: pathWith() })).toContain(remedy);
});

test.for([
  { agent: "seat" },
  { agent: "exec:./agent.sh" },
  { agent: "acp:agent --acp" },
  { agent: "gemini" },
  { agent: "builtin", model: "qwen3", baseUrl: "http://localhost:11434" },
])("%j can start", (player) => {
  expect(agentProblem(player, { PATH: pathWith("gemini") })).toBeUndefined();
});

const KEYS = ["ANTHROPIC", "OPENAI", "GEMINI", "XAI", "DEEPSEEK", "MISTRAL"].map((name) => `${name}_API_KEY`);

test.for(KEYS)("with %s, each tier and its alias is a model with a known price", async (variable) => {
  for (const [index, alias] of ["haiku", "Sonnet", "opus"].entries()) {
    const byTier = await connect({ agent: "builtin", model: "inherit", tier: index + 1 }, { [variable]: "k" });
    const byAlias = await connect({ agent: "builtin", model: alias, tier: 1 }, { [variable]: "k" });
    expect(byTier.priced).toBe(true);
    expect(byAlias.model).toBe(byTier.model);
  }
});

test.for(["openrouter", "groq", "cerebras", "fireworks", "together", "moonshotai", "minimax", "zai"])(
  "a model of %s that is newer than the catalogue goes to that provider",
  async (provider) => {
    const env = { [`${provider.replace("moonshotai", "moonshot").toUpperCase()}_API_KEY`]: "k" };
    const { model, priced } = await connect({ agent: "builtin", model: `${provider}/some/new-model` }, env);
    expect([model.id, priced]).toEqual(["some/new-model", false]);
    expect(model.baseUrl).toMatch(/^https:/);
  },
);
