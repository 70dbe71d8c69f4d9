import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { startScriptedModel } from "../../src/testing/index.ts";
import { openSandbox } from "../../src/workspace/open-sandbox.ts";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

/** Gives each reply once, in order, and then "Done". */
export function inOrder(...replies) {
  return (request) => {
    const reply = replies.shift() ?? "Done";
    return typeof reply === "function" ? reply(request) : reply;
  };
}

/** A sandboxed member with an empty home, whose model is `script`. `files` are under `work/` and `home/`. */
export async function member(context, driver, script, { files, player, userEnv, ...overrides } = {}) {
  needProgram(context, "bwrap");
  const root = scratchFolder(files);
  const [cwd, home, stateDir, temp] = ["work", "home", "state", "tmp"].map((name) => path.join(root, name));
  for (const folder of [cwd, home, stateDir, temp]) fs.mkdirSync(folder, { recursive: true });
  execFileSync("git", ["init", "-q", cwd]);
  vi.stubEnv("HOME", home);
  const model = await startScriptedModel(script);
  const sessions = [];
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await Promise.all(sessions.map((session) => session.close(0)));
    await model.close();
  });
  const env = { HOME: home, PATH: "/usr/bin:/bin", TMPDIR: temp };
  const reports = [];
  const mail = [];
  const activities = [];
  const call = async (input) => {
    reports.push(input);
    return { text: mail.splice(0).join("\n") || "Recorded.", refused: false };
  };
  const seat = {
    team: "shop",
    member: "ada",
    role: "engineer",
    player: { baseUrl: model.url, ...player },
    instructions: "You are ada, the engineer of team shop.",
    teamTools: [{ name: "report", description: "Reports.", input: { type: "object", properties: {} }, call }],
    endpoint: { url: model.url, token: "member-token" },
    cwd,
    stateDir,
    env,
    userEnv: { ...env, ANTHROPIC_API_KEY: "fake-key", ...userEnv },
    sandbox: await openSandbox(true),
    confinement: { writable: [cwd, stateDir, temp], readable: [], hidden: [] },
    ...overrides,
  };
  return {
    root,
    seat,
    model,
    mail,
    reports,
    activities,
    usage: () => activities.filter(({ kind }) => kind === "usage"),
    read: (file) => fs.readFileSync(path.join(root, file), "utf8"),
    exists: (file) => fs.existsSync(path.join(root, file)),
    async start() {
      sessions.push(await driver.start(seat, new AbortController().signal));
      return sessions.at(-1);
    },
    async turn(fields) {
      if (sessions.length === 0) await this.start();
      return sessions.at(-1).turn({
        brief: "# Task api\nAdd the endpoint.",
        rebrief: false,
        news: "",
        currentBrief: async () => "# Task api\nThe brief as of now.",
        mailbox: { take: async () => mail.splice(0).join("\n") || undefined, onArrival: () => {} },
        permit: async () => ({ allowed: true }),
        observe: (activity) => activities.push(activity),
        signal: new AbortController().signal,
        ...fields,
      });
    },
  };
}
