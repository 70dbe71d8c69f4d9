import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { done, report, scratchTeam, teamTool, writeFile } from "../support/team.ts";
import { approve, byRole, noteOf, taskOf } from "./script.ts";

const SERVER = `require("node:http").createServer((request, response) => {
  response.setHeader("content-type", "text/html");
  response.end(require("node:fs").readFileSync("index.html"));
}).listen(process.env.PORT, "127.0.0.1");`;
const PAGE = `<title>Greeter</title><input aria-label="Name"><select aria-label="Tone"><option>Hi<option>Howdy</select>
<button onclick="out.textContent = document.querySelector('select').value + ', ' + document.querySelector('input').value; missing()">Greet</button><p id="out"></p>`;
const files = { "site.js": SERVER, "index.html": "<p>Old page</p>" };
const config = { app: "node site.js" };
const browser = (action, target, text) => teamTool("browser", { action, target, text });
const members = {
  assessor: () => [report("DONE", { result: { flow: "reviewed" } })],
  engineer: () => [writeFile("index.html", PAGE), done],
};

/** The QA member makes its calls, reads their results, and approves when it is reminded. */
const qa = (...calls) => ({ ...members, "qa-engineer": ({ n }) => (n === 1 ? calls : [approve]) });
const receiptOf = async (team) => (await team.cli("status", "--markdown")).stdout;

test("QA tries a change that shows in a UI in a real browser, and its screenshots reach the receipt", async (context) => {
  const chromium = needProgram(context, "chromium");
  const calls = [
    browser("click", "button"),
    browser("open", "file:///no-such-file"),
    browser("open", "/"),
    browser("type", "e2", "Ada"),
    browser("type", "select", "Howdy"),
    browser("click", "button"),
    browser("console"),
    browser("screenshot", undefined, "The greeting"),
  ];
  const team = await scratchTeam({ files, config, play: byRole(qa(...calls)), env: { ROPETEAM_BROWSER: chromium } });
  const view = await team.run({ preset: "auto" });
  const { results, news } = team.cuesOf("qa-engineer")[0];
  expect(results).toMatch(/No page is open.*opens only the app.*button "Greet".*Howdy, Ada.*missing is not defined/s);
  const { screenshots, reviews } = taskOf(view, "reviewed/build");
  expect(reviews.map(({ role, untried }) => [role, untried])).toEqual([
    ["skeptic", undefined],
    ["qa-engineer", undefined],
  ]);
  expect(fs.readFileSync(path.join(team.folder().dir, screenshots[0].file)).toString("latin1", 1, 4)).toBe("PNG");
  expect(await receiptOf(team)).toMatch(/qa-engineer approved.*The greeting/s);
  await expect(fetch(/http:\/\/localhost:\d+/.exec(news)[0])).rejects.toThrow();
});

test("`ropeteam tool` and MCP reach the same browser, which is confined like its member", async (context) => {
  const chromium = needProgram(context, "chromium");
  if (process.platform === "linux") needProgram(context, "bwrap");
  const script = `
ropeteam tool browser '{"action": "open"}' > "$TMPDIR/seen"
curl -s --noproxy '*' "$ROPETEAM_URL/mcp" -H "authorization: Bearer $ROPETEAM_TOKEN" -H 'content-type: application/json' -H 'accept: application/json, text/event-stream' \\
  -d '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "browser", "arguments": {"action": "screenshot", "text": "Over MCP"}}}'
curl -s --noproxy '*' "$ROPETEAM_URL/call" -d '{"tool": "browser", "input": {"action": "screenshot", "text": "No token"}}'
grep -q 'Old page' "$TMPDIR/seen" && ropeteam tool report '{"status": "DONE", "summary": "Seen."}'`;
  const team = await scratchTeam({
    files: { ...files, "qa.sh": script },
    config,
    tasks: [{ id: "look", role: "qa-engineer" }],
  });
  // This browser starts only if the team's journal is out of its sight.
  const wrapper = path.join(team.env.HOME, "browser");
  await team.create({ agent: "exec:sh qa.sh", model: undefined, baseUrl: undefined });
  fs.writeFileSync(wrapper, `#!/bin/sh\ntest -e ${team.folder().journal} && exit 1\nexec ${chromium} "$@"\n`, {
    mode: 0o755,
  });
  team.env.ROPETEAM_BROWSER = wrapper;
  const task = taskOf(await team.resume(), "look");
  expect([task.status, task.screenshots.map(({ caption }) => caption)]).toEqual(["completed", ["Over MCP"]]);
});

test.for([
  ["no app command", {}, "sh", "no command that starts its app"],
  ["no browser", config, "no-such-browser", "No Chromium or Chrome was found"],
  ["an app that crashes", { app: "exit 7" }, "sh", "ended with exit code 7"],
  ["a browser that crashes", config, "false", "did not start"],
])("with %s, the member, the receipt and the note say so", async ([, config, program, reason]) => {
  const team = await scratchTeam({
    files,
    config,
    play: byRole(qa(browser("open"))),
    env: { ROPETEAM_BROWSER: program },
  });
  await team.run({ preset: "auto" });
  expect(team.cuesOf("qa-engineer")[0].results).toContain(reason);
  const receipt = await receiptOf(team);
  for (const text of [receipt, noteOf(team)]) expect(text).toContain(reason);
  expect(receipt).not.toContain("qa-engineer approved");
});

test("an approval from a member that opened no page is not shown as one", async () => {
  const team = await scratchTeam({ files, config, play: byRole(members), env: { ROPETEAM_BROWSER: "sh" } });
  await team.run({ preset: "auto" });
  expect(await receiptOf(team)).toContain("qa-engineer did not try it in a browser");
});

test("a task of the QA role's own, with no app to try, is marked as not tried", async () => {
  const team = await scratchTeam({ tasks: [{ id: "look", role: "qa-engineer" }] });
  await team.run();
  expect(team.cues[0].news).toContain("no command that starts its app");
  expect(await receiptOf(team)).toMatch(/not tried in a browser.*look: The project has no command/s);
});
