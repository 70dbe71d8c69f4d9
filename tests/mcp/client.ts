// A bare MCP client for the built `ropeteam mcp`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { listTeamFolders } from "../../src/team/folders.ts";
import { stopTeam } from "../../src/team/operate.ts";
import { BIN } from "../support/team.ts";

/** Detached teams would outlive the test. */
export function stopTeamsAfterwards(place) {
  onTestFinished(() => Promise.all(listTeamFolders(place).map(stopTeam)));
}

/** `dialog(params)` plays the user. With `modern`, the client has no handshake, and repeats a call after a dialog. */
export async function connect(team, { flags = [], dialog, modern = false } = {}) {
  const scripted = team.flags.slice(2).filter((flag) => flag !== "--yes");
  const child = spawn(process.execPath, [BIN, "mcp", ...scripted, ...flags], { cwd: team.cwd, env: team.env });
  const exited = once(child, "exit");
  stopTeamsAfterwards(team);
  onTestFinished(() => child.kill("SIGKILL"));
  const pending = new Map();
  const progress = [];
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface(child.stdout).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === "notifications/progress") progress.push(params.message);
    else if (method === "elicitation/create") send({ id, result: dialog(params) });
    else if (error) pending.get(id).reject(new Error(error.message));
    else pending.get(id).resolve(result);
  });

  const capabilities = dialog ? { elicitation: { form: {} } } : {};
  const clientInfo = { name: "test", version: "1" };
  const envelope = modern && {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    "io.modelcontextprotocol/clientInfo": clientInfo,
  };
  function request(method, params) {
    const id = `call-${pending.size}`;
    pending.set(id, Promise.withResolvers());
    send({ id, method, params: { ...params, _meta: { progressToken: id, ...envelope } } });
    return pending.get(id).promise;
  }
  if (!modern) {
    await request("initialize", { protocolVersion: "2025-06-18", capabilities, clientInfo });
    send({ method: "notifications/initialized" });
  }

  async function attempt(name, input = {}, inputResponses = undefined) {
    const { content, isError, inputRequests } = await request("tools/call", { name, arguments: input, inputResponses });
    if (!inputRequests) return { text: content[0].text, refused: isError };
    const replies = Object.entries(inputRequests).map(([id, { params }]) => [id, dialog(params)]);
    return attempt(name, input, Object.fromEntries(replies));
  }
  async function call(name, input) {
    const { text, refused } = await attempt(name, input);
    if (refused) throw new Error(text);
    return text;
  }
  async function start(input = {}) {
    await call("propose_team", { goal: "Try it.", name: "scratch", ...input });
    return call("start_team", { team: "scratch" });
  }
  return { child, exited, progress, request, call, start, wait: () => call("wait_for_team") };
}
