// Ropeteam beside Claude Code's own agent teams, in one run. Only the model is scripted. Each figure of the peer that
// a target is held against is that of its best settings.
import type { Agent } from "./coordination/command.ts";
import { gitShare } from "./coordination/git-share.ts";
import * as own from "./coordination/scenes.ts";
import { SPAWNS, STEPS } from "./coordination/stage.ts";
import type { Chain } from "./coordination/traffic.ts";
import * as peer from "./peer/scenes.ts";
import type { Settings } from "./peer/terminal.ts";
import { type Figure, median } from "./support/figure.ts";

export const needs = ["claude", "tmux", "bwrap"];

const CROWD = 64;
const PEERS: Record<string, Settings> = {
  "peer, in process, tool search": { mode: "in-process", toolSearch: true },
  "peer, in process, no tool search": { mode: "in-process", toolSearch: false },
  "peer, tmux, tool search": { mode: "tmux", toolSearch: true },
};

interface Played extends Awaited<ReturnType<typeof own.spawns>> {
  name: string;
  messages: number[];
  chain: Chain;
}

export async function measure(): Promise<Figure[]> {
  const peers: Played[] = [];
  for (const [name, settings] of Object.entries(PEERS)) {
    const [messages, chain] = [await peer.messages(settings), await peer.chain(settings)];
    peers.push({ name, messages, chain, ...(await peer.spawns(settings)) });
  }
  const builtin = await play("builtin", "built-in", CROWD);
  const git = median(await gitShare());
  const checked = await own.chain("builtin", { check: "true" });
  const claude = await play("claude", "Claude Code", SPAWNS);
  const all = [...peers, builtin, claude];
  const led = [builtin, claude].map((played) => ({ ...played, name: `${played.name}, led`, chain: played.led }));
  const chains = [...all, ...led];
  const tmux = peers.filter(({ name }) => PEERS[name]?.mode === "tmux");

  const rows = (title: string, unit: string, of: (played: Played) => number, list: Played[]): Figure[] =>
    list.map((played) => ({ measure: `${title}: ${played.name}`, value: of(played), unit }));
  const gain = (of: (played: Played) => number, played: Played, times: number, rivals = peers): Figure => ({
    measure: `  ${rivals === peers ? "the best peer" : "the peer in tmux"} ÷ ${played.name}`,
    value: Math.min(...rivals.map(of)) / of(played),
    unit: "×",
    target: `at least ${times}`,
  });
  const message = ({ messages }: Played): number => median(messages);
  const handOff = ({ chain }: Played): number => median(chain.handOffs);
  const kilobytes = ({ chain }: Played): number => chain.bytes / 1000;
  const spawn = ({ times }: Played): number => median(times);
  const rss = ({ memory }: Played): number => memory.rss;
  const chain = `a chain of ${STEPS}`;
  return [
    ...rows("Message to an idle member", "ms", message, all),
    gain(message, builtin, 25),
    gain(message, claude, 4),
    ...rows("Task done → dependant's request", "ms", handOff, chains),
    ...rows("Task done → dependant's request", "ms", handOff, [
      { ...builtin, name: "built-in, with the check `true`", chain: checked },
    ]),
    { measure: "Task done → dependant's request: git's share", value: git, unit: "ms" },
    gain(handOff, builtin, 10),
    gain(handOff, claude, 3),
    { measure: "  built-in ÷ git's share", value: handOff(builtin) / git, unit: "×", target: "at most 2" },
    ...rows(`Lead calls for ${chain}`, "calls", ({ chain }) => chain.leadCalls, [...peers, ...led]),
    ...rows(`Lead calls for ${chain}`, "calls", ({ chain }) => chain.leadCalls, [builtin, claude]).map((row) => ({
      ...row,
      target: "at most 0",
    })),
    ...rows(`All calls for ${chain}`, "calls", ({ chain }) => chain.calls, chains),
    ...rows(`Sent for ${chain}`, "kB", kilobytes, chains),
    ...[builtin, claude, ...led].map((played) => gain(kilobytes, played, played.agent === "builtin" ? 10 : 3)),
    ...rows("Repeats an earlier prefix", "%", ({ chain }) => chain.repeated * 100, chains),
    ...rows("Spawn → first request", "ms", spawn, all),
    gain(spawn, builtin, 4),
    gain(spawn, claude, 2, tmux),
    ...rows(`Memory with ${SPAWNS} at work (RSS)`, "MB", rss, [...peers, claude]),
    ...rows(`Memory with ${SPAWNS} at work (PSS)`, "MB", ({ memory }) => memory.pss, [...tmux, claude]),
    ...rows(`Memory with ${CROWD} at work (RSS)`, "MB", rss, [builtin]),
    {
      measure: "  built-in ÷ the best peer",
      value: rss(builtin) / Math.min(...peers.map(rss)),
      unit: "×",
      target: "at most 1.5",
    },
  ];
}

/** `chain` comes from a preset. In `led`, a lead adds the same tasks with one call, and all its calls are counted. */
async function play(agent: Agent, name: string, size: number): Promise<Played & { agent: Agent; led: Chain }> {
  const [messages, chain, led] = [
    await own.messages(agent),
    await own.chain(agent),
    await own.chain(agent, { led: true }),
  ];
  return { agent, name, messages, chain, led, ...(await own.spawns(agent, size)) };
}
