// Joins a member's casting, its workspace and the conductor into what a driver takes.
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import path from "node:path";
import type { Seat, Turn } from "../agents/driver.ts";
import type { Workspace } from "../workspace/site.ts";
import type { Casting, Host, Orders } from "./executor.ts";
import type { Machine } from "./machine.ts";

export async function seatFor(
  machine: Machine,
  host: Host,
  casting: Casting,
  workspace: Workspace,
  readOnly: boolean,
): Promise<Seat> {
  const { member, role, player, instructions, tools, disallowedTools, token } = casting;
  const conversation = createHash("sha256").update(casting.conversation).digest("hex").slice(0, 12);
  const stateDir = path.join(machine.dir, "agents", member.toLowerCase(), conversation);
  const { bin } = machine;
  mkdirSync(stateDir, { recursive: true });
  const env = { ...machine.env, ...workspace.env };
  return {
    team: machine.team,
    member,
    role,
    player,
    instructions,
    tools,
    disallowedTools,
    teamTools: casting.teamTools.map((tool) => ({ ...tool, call: (input) => host.call(token, tool.name, input) })),
    endpoint: { url: host.url, token },
    cwd: workspace.dir,
    stateDir,
    env: { ...env, TMPDIR: workspace.tmp, PATH: [bin, env.PATH].filter(Boolean).join(path.delimiter) },
    userEnv: machine.userEnv,
    graceMs: machine.limits.shutdownGrace * 1000,
    sandbox: machine.sandbox,
    confinement: {
      writable: [...(readOnly ? [] : [workspace.dir]), workspace.tmp, stateDir, ...workspace.writable],
      readable: [...(readOnly ? [workspace.dir] : []), ...workspace.readable, ...casting.readable, bin],
      hidden: machine.hidden,
    },
  };
}

export function turnFor(
  host: Host,
  orders: Orders,
  workspace: Workspace,
  signal: AbortSignal,
): { turn: Turn; release(): void } {
  const { token, task, brief, rebrief, news } = orders;
  const stops: (() => void)[] = [];
  const outside = (file: string): boolean => path.relative(workspace.tmp, file).split(path.sep)[0] === "..";
  const turn: Turn = {
    task,
    brief,
    rebrief,
    news,
    signal,
    currentBrief: () => host.brief(token),
    mailbox: { take: () => host.takeMail(token), onArrival: (listener) => stops.push(host.onMail(token, listener)) },
    observe: (activity) => host.observe(token, activity),
    permit: (request) =>
      host.permit(token, {
        ...request,
        writes: request.writes?.filter(outside).map((file) => path.relative(workspace.dir, file)),
      }),
  };
  return { turn, release: () => stops.map((stop) => stop()) };
}
