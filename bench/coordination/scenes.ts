// Three scenes: two members pass a ball, a chain of tasks each writes a file, and a lead adds members one by one.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { type Script, type ToolCall, teamTool, writeFile } from "../../src/testing/index.ts";
import { type Agent, withTeam } from "./command.ts";
import { type Memory, memoryOf } from "./memory.ts";
import { Rally } from "./rally.ts";
import { forever, Laps, SPAWNS, STEPS } from "./stage.ts";
import { type Chain, trafficOf } from "./traffic.ts";

const report = (summary: string): ToolCall => teamTool("report", { status: "DONE", summary });

export function messages(agent: Agent): Promise<number[]> {
  const rally = new Rally((to, text) => teamTool("send_message", { to, text }));
  const script: Script = (request) => rally.reply(request.member, request);
  const tasks = ["ada", "bob"].map((member) => ({ id: member, member, role: "engineer", do: "Pass the ball." }));
  return withTeam({ agent, tasks }, script, () => rally.times);
}

export interface ChainShape {
  /** A lead adds the tasks, with one call. Otherwise a preset holds them. */
  led?: boolean;
  check?: string;
}

/** The tasks name no member, so the runtime hires. */
export function chain(agent: Agent, { led, check }: ChainShape = {}): Promise<Chain> {
  const laps = new Laps(STEPS - 1);
  const tasks = Array.from({ length: STEPS }, (_, n) => ({
    id: `step-${n + 1}`,
    role: "engineer",
    do: `Write step-${n + 1}.txt.`,
    after: n > 0 ? [`step-${n}`] : [],
  }));
  const [written, finished] = [new Set<unknown>(), new Set<unknown>()];
  const script: Script = async ({ role, task, replies, news, at }) => {
    if (role === "lead") {
      if (replies === 0) return { calls: [teamTool("add_tasks", { tasks })] };
      return news.includes("is finished.") ? { calls: [report("All done.")] } : "Waiting.";
    }
    if (!written.has(task)) {
      laps.stop(at);
      written.add(task);
      return { calls: [writeFile(`${task}.txt`, "Done.\n")] };
    }
    if (finished.has(task)) return "Waiting.";
    finished.add(task);
    await laps.start();
    return { calls: [report(`${task} is done.`)] };
  };
  return withTeam({ agent, check, tasks: led ? undefined : tasks }, script, async ({ complete, model, cwd }) => {
    await complete;
    execFileSync("git", ["cat-file", "-e", `ropeteam/scene:step-${STEPS}.txt`], { cwd });
    return { handOffs: laps.times, ...trafficOf(model, ({ role }) => role === "lead") };
  });
}

/** Each new member gets a workspace and stays at work. After the timed ones, the lead adds the rest of `size` at once. */
export function spawns(agent: Agent, size: number): Promise<{ times: number[]; memory: Memory }> {
  const laps = new Laps(SPAWNS);
  const full = Promise.withResolvers<void>();
  const add = (from: number, count: number): ToolCall =>
    teamTool("add_tasks", { tasks: Array.from({ length: count }, (_, n) => ({ id: `job-${from + n}`, do: "Work." })) });
  let working = 0;
  const script: Script = async ({ role, replies, at }) => {
    if (role !== "lead") {
      laps.stop(at);
      if (++working === size) full.resolve();
      return forever();
    }
    if (replies < SPAWNS) {
      await laps.start();
      return { calls: [add(replies, 1)] };
    }
    await laps.stopped();
    return replies === SPAWNS && size > SPAWNS ? { calls: [add(SPAWNS, size - SPAWNS)] } : forever();
  };
  return withTeam({ agent, maxAgents: size + 1 }, script, async ({ pid }) => {
    await full.promise;
    await sleep(1000);
    return { times: laps.times, memory: memoryOf([pid]) };
  });
}
