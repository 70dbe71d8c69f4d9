// Tests a preset for free. The model is scripted; git, the sandbox and the gates are real.
//   node --test preset.test.mjs
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { openProject } from "ropeteam";
import { startScriptedModel, teamTool, writeFile } from "ropeteam/testing";

const PRESET = `
tasks:
  - id: greet
    role: engineer
    do: Add a greeting.
    owns: [src/]
    review: [code-reviewer]
`;

/** The engineer's first try does not parse. */
function script({ role, replies, news }) {
  if (news.includes("Recorded.") && !news.includes("## Sent back")) return "That is all.";
  if (role === "code-reviewer")
    return { calls: [teamTool("report", { status: "APPROVED", summary: "It reads well." })] };
  const code = replies === 0 ? "console.log('Hello';\n" : "console.log('Hello');\n";
  return { calls: [writeFile("src/greet.js", code), teamTool("report", { status: "DONE", summary: "Added it." })] };
}

test("broken code goes back to the engineer, and the reviewer never sees it", async (t) => {
  const scratch = await fs.mkdtemp(path.join(os.tmpdir(), "preset-test-"));
  const model = await startScriptedModel(script);
  t.after(() => Promise.all([model.close(), fs.rm(scratch, { recursive: true })]));

  const [repo, home] = [path.join(scratch, "repo"), path.join(scratch, "home")];
  const env = { PATH: process.env.PATH, HOME: home };
  const git = (...args) => execFileSync("git", args, { cwd: repo, env, encoding: "utf8" });
  await Promise.all([fs.mkdir(path.join(repo, "src"), { recursive: true }), fs.mkdir(home)]);
  await fs.writeFile(path.join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  await fs.writeFile(path.join(repo, "src/greet.js"), "");
  await fs.writeFile(path.join(repo, "greeting.yaml"), PRESET);
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Start");

  const team = await openProject(repo, env).start({
    goal: "Greet the user.",
    preset: "greeting.yaml",
    test: "node --check src/greet.js",
    agent: "builtin",
    model: "local/scripted",
    baseUrl: model.url,
  });
  const { status, branch, tasks } = await team.wait();
  await team.stop();

  assert.equal(status, "complete");
  assert.equal(tasks[0].attempts, 2);
  assert.equal(git("show", `${branch}:src/greet.js`), "console.log('Hello');\n");
  const reviews = model.requests.filter(({ role }) => role === "code-reviewer");
  assert.ok(reviews.length > 0 && reviews.every(({ raw }) => !raw.includes("'Hello';")));
});
