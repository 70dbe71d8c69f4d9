import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { serve } from "@hono/node-server";
import { serveMcp } from "../../src/server/mcp.ts";
import { startScriptedModel } from "../../src/testing/index.ts";
import { cleanEnvironment } from "../../src/workspace/environment.ts";
import { openSandbox } from "../../src/workspace/open-sandbox.ts";
import { agentEnvironment, scriptedPlayer } from "./agents.ts";
import { needProgram } from "./programs.ts";

const TOKEN = "member-token-for-tests";

/** One sandboxed member with no team around it: a real agent, a scripted model, a mailbox and the team tool `note`. */
export async function openMember(context, agent, driver) {
  if (process.platform === "linux") needProgram(context, "bwrap");
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ropeteam-")));
  const folder = (name) => {
    fs.mkdirSync(path.join(root, name), { recursive: true });
    return path.join(root, name);
  };
  const home = folder("home");
  const userEnv = agentEnvironment(context, [agent], home);
  const sandbox = await openSandbox(true);
  const mail = [];
  const take = async () => mail.splice(0).join("\n") || undefined;
  let onMail = () => {};
  let replies = [];

  const model = await startScriptedModel((request) => {
    const reply = replies.shift() ?? "Done.";
    return typeof reply === "function" ? reply(request) : reply;
  });
  const note = {
    name: "note",
    description: "Keeps a note.",
    input: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
    async call({ text }) {
      member.notes.push(text);
      return { text: [`Noted ${text}.`, await take()].filter(Boolean).join("\n"), refused: false };
    },
  };
  const server = serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) =>
      request.headers.get("authorization") === `Bearer ${TOKEN}`
        ? serveMcp([note], request)
        : new Response(null, { status: 401 }),
  });
  await once(server, "listening");

  const member = {
    root,
    home,
    userEnv,
    model,
    mail,
    token: TOKEN,
    notes: [],
    /** The process of each launch. */
    launched: [],

    /** Starts the agent in the workspace of that name, and resumes if it ran before. */
    async start({ workspace = "work", player, ...changes } = {}) {
      member.cwd = folder(workspace);
      execFileSync("git", ["init", "--quiet", member.cwd]);
      const launch = (program) => {
        member.launched.push(sandbox.launch(program));
        return member.launched.at(-1);
      };
      member.seat = {
        team: "crew",
        member: "ada",
        role: "engineer",
        player: { ...scriptedPlayer(agent, model.url), ...player },
        instructions: "You are ada, the engineer of team crew.",
        teamTools: [note],
        endpoint: { url: `http://127.0.0.1:${server.address().port}`, token: TOKEN },
        cwd: member.cwd,
        stateDir: folder("state"),
        env: { ...cleanEnvironment(userEnv, folder("checkout")), TMPDIR: folder("tmp") },
        userEnv,
        sandbox: { ...sandbox, launch },
        confinement: { writable: [member.cwd, folder("state"), folder("tmp")], readable: [], hidden: [home] },
        ...changes,
      };
      member.session = await driver.start(member.seat, AbortSignal.timeout(60_000));
    },

    send(text) {
      mail.push(text);
      onMail();
    },

    /** Plays a turn in which the model gives these replies, and then says "Done." A reply may be a function. */
    async turn(script, changes = {}) {
      replies = [...script];
      const first = model.requests.length;
      const activities = [];
      const asked = [];
      const end = await member.session.turn({
        brief: "# Task t1: Tie the knot",
        rebrief: false,
        news: "",
        currentBrief: async () => "# Task t1: Tie the knot, as of now",
        mailbox: {
          take,
          onArrival(listener) {
            onMail = listener;
          },
        },
        observe: (activity) => activities.push(activity),
        signal: new AbortController().signal,
        ...changes,
        async permit(request) {
          asked.push(request);
          return changes.permit?.(request) ?? { allowed: true };
        },
      });
      return { end, activities, asked, requests: model.requests.slice(first) };
    },

    async dispose() {
      await member.session?.close(0);
      server.close();
      server.closeAllConnections();
      await model.close().finally(() => fs.rmSync(root, { recursive: true, force: true }));
    },
  };
  return member;
}

/** How often the conversation in a request holds `text`. */
export function timesIn(request, text) {
  return request.messages.reduce((sum, message) => sum + message.text.split(text).length - 1, 0);
}
