// The built package, as another project imports it.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { done, scratchTeam, writeFile } from "../support/team.ts";

const ROOT = path.resolve(import.meta.dirname, "../..");
const run = promisify(execFile);

const CONSUMER = `
import { openProject, Refusal, type Team, type TeamView } from "ropeteam";
import { type Script, teamTool } from "ropeteam/testing";

export const script: Script = ({ task }) => ({ calls: [teamTool("report", { summary: task })] });
export const refused = (error: unknown): boolean => error instanceof Refusal;
const team: Team = await openProject().start({ goal: "Try it.", preset: "tdd", budget: 5, detach: true });
export const view: TeamView = await team.wait();
await team.call("send_message", { to: "ada", text: "Hello" });
await team.call("add_tasks", { tasks: [{ id: "api", do: "Write it.", after: ["types"] }] });
await team.call("set_limits", { usd: 5 });
// @ts-expect-error Only members report.
await team.call("report", { status: "DONE", summary: "Did it." });
// @ts-expect-error Only the lead asks the user.
await team.call("ask_user", { question: "Why?" });
// @ts-expect-error The text is missing.
await team.call("send_message", { to: "ada" });
// @ts-expect-error Dependencies are ids.
await team.call("add_tasks", { tasks: [{ id: "api", do: "Write it.", after: [{}] }] });
// @ts-expect-error A budget is a number.
await openProject().propose({ budget: "5" });
// @ts-expect-error There is no such status.
export const finished = view.status === "done";
`;

test("the published types compile for a strict consumer, and catch its mistakes", async () => {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: ["node"], noEmit: true };
  const consumer = scratchFolder({
    "index.mts": CONSUMER,
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["index.mts"] }),
  });
  const modules = path.join(consumer, "node_modules");
  fs.cpSync(path.join(ROOT, "package.json"), path.join(modules, "ropeteam/package.json"));
  fs.cpSync(path.join(ROOT, "dist"), path.join(modules, "ropeteam/dist"), {
    recursive: true,
    filter: (file) => !file.endsWith(".js"),
  });
  // Development dependencies are not there for a consumer.
  const { dependencies } = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8"));
  for (const name of [...Object.keys(dependencies), "@types/node"]) {
    fs.mkdirSync(path.dirname(path.join(modules, name)), { recursive: true });
    fs.symlinkSync(path.join(ROOT, "node_modules", name), path.join(modules, name));
  }
  const { stdout, code = 0 } = await run(path.join(ROOT, "node_modules/.bin/tsc"), ["-p", consumer]).catch(
    (error) => error,
  );
  expect({ stdout, code }).toEqual({ stdout: "", code: 0 });
});

test("the example of a team from code asks the user, and lands the work", async () => {
  const question = { id: "colour", role: undefined, member: undefined, ask: "decision", do: "Which colour?" };
  const team = await scratchTeam({
    tasks: [question, { id: "paint", after: ["colour"] }],
    play: ({ news }) => [writeFile("src/paint.js", `// ${/Blue/.exec(news)}\n`), done],
  });
  const sandbox = !team.flags.includes("--no-sandbox");
  const config = { agent: "builtin", model: "local/scripted", baseUrl: team.model.url, sandbox };
  team.put({ [`${team.env.HOME}/.config/ropeteam/config.yaml`]: JSON.stringify(config) });
  const example = path.join(ROOT, "examples/team-from-code.mjs");
  const running = run(process.execPath, [example, "Scratch", "scratch"], { cwd: team.cwd, env: team.env });
  running.child.stdin.end("Blue.\n");
  expect((await running).stdout).toContain("## Receipt");
  expect(team.onBranch("src/paint.js")).toBe("// Blue\n");
});

test("the example of a preset's test passes", async (context) => {
  if (process.platform === "linux") needProgram(context, "bwrap");
  const { stdout } = await run(process.execPath, ["--test", "--test-reporter=tap", "examples/preset.test.mjs"], {
    cwd: ROOT,
  }).catch((error) => error);
  expect(stdout).toMatch(/^# pass 1\n# fail 0$/m);
});
