// A real repository, the real runtime and a scripted model, for tests of whole teams.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { planTeam } from "../../src/planning/plan-team.ts";
import { conductTeam } from "../../src/team/conduct.ts";
import { createTeam } from "../../src/team/create.ts";
import { findTeam } from "../../src/team/folders.ts";
import { operate } from "../../src/team/operate.ts";
import { readTeam } from "../../src/team/read.ts";
import { startScriptedModel, teamTool } from "../../src/testing/index.ts";
import { findProgram } from "./programs.ts";
import { scratchFolder } from "./scratch-folder.ts";

export { shell, teamTool, writeFile } from "../../src/testing/index.ts";

export const BIN = path.resolve(import.meta.dirname, "../../bin/ropeteam.js");

export const report = (status, more = {}) => teamTool("report", { status, summary: "Did it.", ...more });
export const done = report("DONE");

/** A test of the scratch project, which passes if `condition` holds with `it` bound to src/`module`.js. */
export const specOf = (module, condition, title = module) =>
  `const { test } = require("node:test");\nconst { ok } = require("node:assert");\ntest("${title}", () => { const it = require("../src/${module}.js"); ok(${condition}); });\n`;

const PROJECT = {
  "package.json": '{ "name": "scratch", "scripts": { "test": "node --test" } }\n',
  "src/answer.js": "module.exports = 42;\n",
  "tests/answer.test.js": specOf("answer", "it === 42"),
};

/** What makes a model call a cue to act, as opposed to the result of a tool. */
const CUE = /^# (Task|No task)|^## Sent back|^<message |Continue your task/m;

/**
 * `tasks` become the preset `scratch`, each an engineer named after its id unless it says otherwise. `play(cue)` gives
 * the reply to a brief, feedback or a message: tool calls, a whole reply, or nothing to report DONE. `cue.n` counts that
 * role's cues on that task from 1, and `cue.results` later holds what its calls gave.
 */
export async function scratchTeam({ files = {}, tasks, config = {}, play = () => undefined, env: moreEnv = {} } = {}) {
  const root = scratchFolder({ "home/.gitconfig": "[user]\nname = Scratch\nemail = scratch@example.com\n" });
  const cwd = path.join(root, "project");
  const env = {
    PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    HOME: path.join(root, "home"),
    ROPETEAM_HOME: path.join(root, "state"),
    LANG: "C.UTF-8",
    ...moreEnv,
  };
  const git = (...args) =>
    execFileSync("git", args, {
      cwd,
      env: { ...env, HOME: path.join(root, "home") },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  function put(more) {
    for (const [file, content] of Object.entries(more)) {
      if (content === undefined) continue;
      fs.mkdirSync(path.dirname(path.resolve(cwd, file)), { recursive: true });
      fs.writeFileSync(path.resolve(cwd, file), content);
    }
  }
  function commit(more, message = "Change") {
    put(more);
    git("add", "-A");
    git("commit", "-qm", message);
  }
  const preset = tasks?.map((task) => ({ role: "engineer", member: task.id, do: `Do ${task.id}.`, ...task }));
  put({
    ...PROJECT,
    ".ropeteam/config.yaml": JSON.stringify({ checks: { test: "node --test" }, ...config }),
    ".ropeteam/presets/scratch.yaml": preset && JSON.stringify({ tasks: preset }),
  });
  git("init", "-qb", "main");
  commit(files, "Start");

  const cues = [];
  const cuesOf = (who) => cues.filter(({ member, role }) => member === who || role === who);
  const model = await startScriptedModel(async (request) => {
    const { member, role, task, news } = request;
    const last = cues.findLast((cue) => cue.member === member);
    if (last) last.results ??= news;
    if (!CUE.test(news)) return "That is all.";
    const n = cues.filter((cue) => cue.role === role && cue.task === task).length + 1;
    const cue = { member, role, task, news, n, request };
    cues.push(cue);
    const reply = (await play(cue, cuesOf)) ?? [done];
    return Array.isArray(reply) ? { calls: reply, text: reply.length > 0 ? undefined : "Waiting." } : reply;
  });

  const stopping = new AbortController();
  const running = [];
  onTestFinished(async () => {
    stopping.abort();
    await Promise.allSettled(running);
    await model.close();
  });
  const scripted = { agent: "builtin", model: "local/scripted", baseUrl: model.url };
  const sandbox = process.platform === "darwin" || findProgram("bwrap") !== undefined;
  const folder = () => findTeam({ cwd, env }, "scratch");
  function resume(options = {}) {
    running.push(conductTeam(folder(), { env, signal: stopping.signal, ...options }));
    return running.at(-1);
  }
  async function create(request = {}) {
    const defaults = { goal: "Try it.", name: "scratch", preset: "scratch", sandbox };
    return createTeam(await planTeam({ cwd, env, ...defaults, ...scripted, ...request }), env);
  }

  /** Runs the built command. The promise has the process as `child`. */
  function cli(...args) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    stopping.signal.addEventListener("abort", () => child.kill("SIGKILL"));
    const exited = new Promise((resolve) => child.on("exit", resolve));
    const result = Promise.all([exited, text(child.stdout), text(child.stderr)]).then(([code, stdout, stderr]) => ({
      code,
      stdout,
      stderr,
      json: args.includes("--json") && stdout ? JSON.parse(stdout) : undefined,
    }));
    running.push(result);
    return Object.assign(result, { child });
  }

  return {
    cwd,
    env,
    git,
    put,
    commit,
    model,
    cues,
    cuesOf,
    folder,
    create,
    resume,
    cli,
    /** The flags that give `cli("run", …)` the scripted model. */
    flags: [
      "--name",
      "scratch",
      "--agent",
      "builtin",
      "--model",
      "local/scripted",
      "--base-url",
      model.url,
      "--yes",
      ...(sandbox ? [] : ["--no-sandbox"]),
    ],
    /** Plans, creates and conducts the team in this process. */
    run: async (request, options) => (await create(request)) && resume(options),
    operate: (tool, input) => operate(folder(), tool, input),
    view: () => readTeam(folder()),
    onBranch(file) {
      const { status, stdout } = spawnSync("git", ["show", `ropeteam/scratch:${file}`], { cwd, env, encoding: "utf8" });
      return status === 0 ? stdout : undefined;
    },
  };
}
