import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { shell, startScriptedModel, teamTool, writeFile } from "../../src/testing/index.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const system = "Some preamble.\nYou are ada, the qa engineer of team shop.v2.";
const messages = [
  { role: "user", content: "# Task old\nFirst." },
  { role: "assistant", content: "# Task quoted" },
  { role: "user", content: "# Task api/1: Checkout\nSecond." },
];
const BODIES = {
  "/v1/messages?beta=true": { system, messages, tools: [{ name: "mcp__team__report" }] },
  "/v1/chat/completions": {
    messages: [{ role: "system", content: system }, ...messages],
    tools: [{ function: { name: "team_report" } }],
  },
};

const post = (model, path, body) => fetch(model.url + path, { method: "POST", body: JSON.stringify(body) });
const offering = (name, ...fields) => [{ name, input: { properties: Object.fromEntries(fields.map((f) => [f, {}])) } }];

test.for(Object.entries(BODIES))("a script sees the same request through %s", async ([path, body]) => {
  const model = await startScriptedModel(() => ({ calls: [teamTool("report", { status: "DONE" })] }));
  onTestFinished(() => model.close());
  expect(await (await post(model, path, body)).text()).toMatch(/"name":"(mcp__team__|team_)report".*DONE/);
  await post(model, path, { ...body, tools: undefined });
  expect(model.requests).toMatchObject([
    { member: "ada", role: "qa engineer", team: "shop.v2", task: "api/1", replies: 1, news: messages[2].content },
  ]);
  expect(model.sideRequests).toHaveLength(1);
});

test("a script's error reaches the agent at once, and the test at close", async () => {
  const model = await startScriptedModel(() => ({ calls: [shell("true")] }));
  const [path, body] = Object.entries(BODIES)[0];
  expect((await post(model, path, body)).status).toBe(400);
  await expect(model.close()).rejects.toThrow("Its tools are: mcp__team__report");
});

test("writeFile uses the agent's own field names, or its shell", () => {
  const text = "it's $HOME `id` %s\\n\n";
  const call = writeFile("a b/-c", text);
  expect(call(offering("write", "filePath", "content")).input).toEqual({ filePath: "a b/-c", content: text });
  const cwd = scratchFolder();
  execFileSync("sh", ["-c", call(offering("exec_command", "cmd")).input.cmd], { cwd });
  expect(fs.readFileSync(`${cwd}/a b/-c`, "utf8")).toBe(text);
});
