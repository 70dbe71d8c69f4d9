import { expect, test } from "vitest";
import { serveMcp } from "../../src/server/mcp.ts";

const input = { type: "object", properties: { to: { type: "string" } }, required: ["to"] };
const tools = [
  {
    name: "wave",
    description: "Waves.",
    input,
    call: async ({ to }) =>
      typeof to === "string" ? { text: `Waved to ${to}.`, refused: false } : { text: "Name someone.", refused: true },
  },
];

async function ask(method, params) {
  const response = await serveMcp(
    tools,
    new Request("http://127.0.0.1/mcp", {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    }),
  );
  return JSON.parse((await response.text()).match(/^data: (.*)$/m)[1]).result;
}

test("lists and calls tools with no session", async () => {
  expect(await ask("tools/list")).toEqual({ tools: [{ name: "wave", description: "Waves.", inputSchema: input }] });
  expect(await ask("tools/call", { name: "wave", arguments: { to: "lead" } })).toEqual({
    content: [{ type: "text", text: "Waved to lead." }],
    isError: false,
  });
});

test.each([{ to: 7 }, undefined])("input %j gets the tool's own refusal", async (input) => {
  expect(await ask("tools/call", { name: "wave", arguments: input })).toEqual({
    content: [{ type: "text", text: "Name someone." }],
    isError: true,
  });
});

test("an unknown tool is refused with the names that exist", async () => {
  const result = await ask("tools/call", { name: "shout" });
  expect(result.isError).toBe(true);
  expect(result.content[0].text).toContain("wave");
});
