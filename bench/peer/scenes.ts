// The scenes of ../coordination/scenes.ts, played by Claude Code's own agent teams with as few calls as they allow.
import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ModelRequest, type Script, type ToolCall, tool, writeFile } from "../../src/testing/index.ts";
import { type Memory, memoryOf } from "../coordination/memory.ts";
import { Rally } from "../coordination/rally.ts";
import { forever, Laps, SPAWNS, STEPS } from "../coordination/stage.ts";
import { type Chain, trafficOf } from "../coordination/traffic.ts";
import { type Settings, withPeer } from "./terminal.ts";

const LEAD = "team-lead";

const spawn = (name: string, prompt: string): ToolCall =>
  tool("Agent", { name, description: `Teammate ${name}`, prompt: `You play ${name}. ${prompt}` });
const send = (to: string, message: string): ToolCall => tool("SendMessage", { to, message, summary: "News" });

function speakerOf({ messages }: ModelRequest): string {
  return messages.flatMap(({ role, text }) => (role === "user" && /You play (\w+)\./.exec(text)?.[1]) || [])[0] ?? LEAD;
}

export function messages(settings: Settings): Promise<number[]> {
  const rally = new Rally(send);
  const script: Script = (request) => {
    const who = speakerOf(request);
    if (who !== LEAD) return rally.reply(who, request);
    return request.replies === 0 ? { calls: [spawn("ada", "Serve."), spawn("bob", "Wait.")] } : "Noted.";
  };
  return withPeer(settings, "Pass a ball.", script, () => rally.times);
}

/** Two teammates take turns. A finished task wakes nobody, so the lead passes each next one on. */
export function chain(settings: Settings): Promise<Chain> {
  const laps = new Laps(STEPS - 1);
  const over = Promise.withResolvers<void>();
  const steps = Array.from({ length: STEPS }, (_, n) => n + 1);
  const ownerOf = (step: number): string => (step % 2 ? "ada" : "bob");
  let cwd = "";
  let [given, written, finished] = [1, 0, 0];
  const lead: Script = ({ replies, news }) => {
    if (replies === 0) {
      const created = steps.map((n) =>
        tool("TaskCreate", { subject: `Step ${n}`, description: `Write step-${n}.txt.` }),
      );
      const ordered = steps.slice(1).map((n) => tool("TaskUpdate", { taskId: `${n}`, addBlockedBy: [`${n - 1}`] }));
      return { calls: [...created, ...ordered, spawn("bob", "Wait."), spawn("ada", "Do step 1.")] };
    }
    if (!news.includes(`Step ${given} is done.`)) return "Noted.";
    if (given++ < STEPS) return { calls: [send(ownerOf(given), `Do step ${given}.`)] };
    over.resolve();
    return "All done.";
  };
  const script: Script = async (request) => {
    const who = speakerOf(request);
    if (who === LEAD) return lead(request);
    if (request.news.includes(`Do step ${written + 1}.`)) {
      laps.stop(request.at);
      return { calls: [writeFile(path.join(cwd, `step-${++written}.txt`), "Done.\n")] };
    }
    if (who !== ownerOf(written) || finished === written) return "Waiting.";
    const step = ++finished;
    await laps.start();
    return {
      calls: [tool("TaskUpdate", { taskId: `${step}`, status: "completed" }), send(LEAD, `Step ${step} is done.`)],
    };
  };
  return withPeer(settings, "Write the steps.", script, async (peer) => {
    cwd = peer.cwd;
    await over.promise;
    for (const step of steps) readFileSync(path.join(cwd, `step-${step}.txt`));
    const failed = peer.model.requests.find(({ raw }) => raw.includes('"is_error":true'));
    if (failed) throw new Error(`A scripted call failed, so the peer's figures would be unfair:\n${failed.news}`);
    return { handOffs: laps.times, ...trafficOf(peer.model, (request) => speakerOf(request) === LEAD) };
  });
}

/** Its teammates share the lead's folder, so it makes no workspace. */
export function spawns(settings: Settings): Promise<{ times: number[]; memory: Memory }> {
  const laps = new Laps(SPAWNS);
  const script: Script = async (request) => {
    if (speakerOf(request) !== LEAD) laps.stop(request.at);
    if (speakerOf(request) !== LEAD || request.replies >= SPAWNS) return forever();
    await laps.start();
    return { calls: [spawn(`member${request.replies}`, "Work.")] };
  };
  return withPeer(settings, "Build a team.", script, async (peer) => {
    const times = await laps.done;
    await sleep(1000);
    return { times, memory: memoryOf(peer.processes()) };
  });
}
