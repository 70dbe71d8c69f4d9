import { expect, test } from "vitest";
import { connect } from "../../src/agents/builtin/provider.ts";

const env = { OPENAI_API_KEY: "fake-key", OPENROUTER_API_KEY: "fake-key", ANTHROPIC_API_KEY: "fake-key" };
const LOCAL = "http://127.0.0.1:4000";

// Connecting calls nothing.
test.each([
  ["openrouter/acme/unlisted", undefined, "openai-completions", "https://openrouter.ai/api/v1"],
  ["openrouter/acme/unlisted", LOCAL, "openai-completions", `${LOCAL}/v1`],
  ["openai/gpt-4o", undefined, "openai-responses", "https://api.openai.com/v1"],
  ["openai/gpt-4o", "https://eu.api.openai.com/v1", "openai-responses", "https://eu.api.openai.com/v1"],
  ["openai/gpt-4o", `${LOCAL}/v1/`, "openai-completions", `${LOCAL}/v1`],
  ["openai/gpt-4o", `${LOCAL}/v1/responses`, "openai-responses", `${LOCAL}/v1`],
  ["local/some-model", `${LOCAL}/v1/chat/completions`, "openai-completions", `${LOCAL}/v1`],
  ["anthropic/claude-sonnet-4-6", `${LOCAL}/v1`, "anthropic-messages", LOCAL],
])("%s at %s speaks %s", async (model, address, api, baseUrl) => {
  expect((await connect({ agent: "builtin", model, baseUrl: address }, env)).model).toMatchObject({ api, baseUrl });
});

test("an address without a scheme is refused", async () => {
  const player = { agent: "builtin", model: "openai/gpt-4o", baseUrl: "localhost:4000" };
  await expect(connect(player, env)).rejects.toThrow("starts with http://");
});
