// A real Temporal server and real workers on this machine, with shell scripts for agents. Usage: node bench/cluster.ts

import { execFileSync, fork } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { planTeam } from "../src/planning/plan-team.ts";
import { type Conducted, type ConductOptions, conductTeam } from "../src/team/conduct.ts";
import { createTeam } from "../src/team/create.ts";
import { KEY, openRig } from "../tests/cluster/rig.ts";
import { findProgram } from "../tests/support/programs.ts";
import type { Figure } from "./support/figure.ts";

type Cluster = { rig: ReturnType<typeof openRig>; address: string };

const TURNS = 20;
const HAND_OFFS = 20;
const MEMBERS = 1000;
const NOW = "date +%s%3N";
const REPORT = `curl -s --noproxy '*' -H "authorization: Bearer $ROPETEAM_TOKEN" $ROPETEAM_URL/call -d '{"tool":"report","input":{"status":"DONE","summary":"Done."}}'`;

export const needs = ["temporal"];

export async function measure(): Promise<Figure[]> {
  const [one, four] = [await onCluster((it) => throughput(it, 1)), await onCluster((it) => throughput(it, 4))];
  return [
    {
      measure: "Throughput of four workers against one",
      value: round(four / one, 2),
      unit: "×",
      target: "at least 3.6",
    },
    ...(await onCluster(handOffs)),
    await onCluster((it) => takeOver(it, "SIGKILL", "killed")),
    await onCluster((it) => takeOver(it, "SIGSTOP", "silent")),
    ...(await onCluster(simulation)),
  ];
}

async function onCluster<Figure>(use: (cluster: Cluster) => Promise<Figure>): Promise<Figure> {
  const temporal = findProgram("temporal");
  if (!temporal) throw new Error("This benchmark needs the program temporal.");
  const rig = openRig(temporal);
  try {
    return await use({ rig, address: (await rig.server()).address });
  } finally {
    await rig.close();
  }
}

interface Team {
  name: string;
  count: number;
  script: string;
  temporal?: string;
  chained?: boolean;
  checks?: Record<string, string>;
  maxAgents?: number;
  onStep?: ConductOptions["onStep"];
  signal?: AbortSignal;
}

async function runTeam({ rig }: Cluster, team: Team): Promise<Conducted & { read(file: string): number }> {
  const { name, count, script, temporal, chained, checks = {}, maxAgents, onStep, signal } = team;
  const cwd = rig.folder(name);
  const env = {
    PATH: process.env.PATH,
    HOME: rig.folder("home"),
    ROPETEAM_HOME: rig.folder("state"),
    ROPETEAM_CLUSTER_KEY: KEY,
  };
  const git = (...args: string[]): string => execFileSync("git", args, { cwd, env, encoding: "utf8" });
  const tasks = Array.from({ length: count }, (_, n) => ({
    id: `t${n}`,
    role: "engineer",
    do: "Work.",
    after: chained && n > 0 ? [`t${n - 1}`] : [],
  }));
  mkdirSync(path.join(cwd, ".ropeteam/presets"), { recursive: true });
  writeFileSync(path.join(cwd, ".ropeteam/presets/bench.yaml"), JSON.stringify({ tasks }));
  writeFileSync(path.join(cwd, ".ropeteam/config.yaml"), JSON.stringify({ checks }));
  git("init", "-qb", "main");
  git("add", ".");
  git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start");
  const request = { cwd, env, goal: "Measure.", name, preset: "bench", agent: `exec:${script}`, temporal, maxAgents };
  const view = await conductTeam(await createTeam(await planTeam(request), env), { env, onStep, signal });
  if (view.status !== "complete") throw new Error(`The team ${name} is ${view.status}.`);
  return { ...view, read: (file) => Number(git("show", `ropeteam/${name}:${file}`)) };
}

/** Tasks a second, from the first turn's start to the last landing, with one slot a worker and turns of 2 s. */
async function throughput(cluster: Cluster, workers: number): Promise<number> {
  const { rig, address: temporal } = cluster;
  await Promise.all(
    Array.from({ length: workers }, (_, n) => rig.worker(`w${n}`, temporal, { args: ["--slots", "1"] })),
  );
  const script = `${NOW} > $ROPETEAM_TASK; sleep 2; ${REPORT}`;
  const { tasks, read } = await runTeam(cluster, {
    name: "wide",
    count: TURNS,
    script,
    temporal,
    checks: { test: "true" },
  });
  const start = Math.min(...tasks.map(({ id }) => read(id)));
  return TURNS / ((Math.max(...tasks.map(({ finishedAt = 0 }) => finishedAt)) - start) / 1000);
}

/** From just before one member reports to the first command of the next, which has the landed work. */
async function handOffs(cluster: Cluster): Promise<Figure[]> {
  await Promise.all(["w0", "w1"].map((name) => cluster.rig.worker(name, cluster.address)));
  const script = `${NOW} > $ROPETEAM_TASK.start; sleep 0.3; ${NOW} > $ROPETEAM_TASK.end; ${REPORT}`;
  async function median(name: string, checks: Team["checks"], temporal?: string): Promise<number> {
    const { read } = await runTeam(cluster, { name, count: HAND_OFFS + 1, script, chained: true, checks, temporal });
    const times = Array.from({ length: HAND_OFFS }, (_, n) => read(`t${n + 1}.start`) - read(`t${n}.end`));
    return times.toSorted((one, other) => one - other)[HAND_OFFS / 2] ?? 0;
  }
  const figures: Figure[] = [];
  for (const [kind, checks] of Object.entries({ unchecked: {}, checked: { test: "true" } })) {
    const [local, remote] = [await median(`local-${kind}`, checks), await median(kind, checks, cluster.address)];
    figures.push(
      { measure: `Hand-off on one machine, ${kind}`, value: local, unit: "ms" },
      {
        measure: `What a cluster adds to a hand-off, ${kind}`,
        value: remote - local,
        unit: "ms",
        target: "at most 150",
      },
    );
  }
  return figures;
}

async function takeOver(cluster: Cluster, signal: NodeJS.Signals, how: string): Promise<Figure> {
  const { rig, address: temporal } = cluster;
  const first = await rig.worker("first", temporal);
  const script = `[ $WORKER = second ] || sleep 60; ${NOW} > resumed; ${REPORT}`;
  const running = runTeam(cluster, { name: how, count: 1, script, temporal });
  while (!existsSync(path.join(rig.root, "first/state/workers/1/teams"))) await sleep(100);
  await (await rig.worker("second", temporal)).says(/Serving/);
  await sleep(2000);
  const lost = Date.now();
  first.child.kill(signal);
  const value = round(((await running).read("resumed") - lost) / 1000, 1);
  return { measure: `A ${how} worker's task goes on elsewhere after`, value, unit: "s", target: "at most 15" };
}

/** The conductor, its journal, git, TLS and Temporal are real. The members are simulated, in another process. */
async function simulation(cluster: Cluster): Promise<Figure[]> {
  const { rig, address: temporal } = cluster;
  const program = path.join(import.meta.dirname, "support/simulated-worker.ts");
  const env = { PATH: process.env.PATH, HOME: rig.folder("home"), ROPETEAM_CLUSTER_KEY: KEY };
  const worker = fork(program, [temporal, rig.folder("simulated"), `${MEMBERS}`], { env });
  const gone = new AbortController();
  const seen = { begun: 0, started: 0, reporting: 0, landed: 0, callsPerSecond: 0 };
  worker.on("exit", () => gone.abort());
  worker.on("message", (news: { started?: true; reporting?: true; callsPerSecond?: number }) => {
    if (news.started) seen.started = performance.now();
    if (news.reporting) seen.reporting = performance.now();
    seen.callsPerSecond = news.callsPerSecond ?? seen.callsPerSecond;
  });
  const onStep: Team["onStep"] = ({ events }) => {
    if (events.some(({ type }) => type === "TurnBegan")) seen.begun ||= performance.now();
    if (events.some(({ type }) => type === "TaskCompleted")) seen.landed = performance.now();
  };
  const team = { name: "large", count: MEMBERS, maxAgents: MEMBERS, script: "true", checks: { test: "true" } };
  await runTeam(cluster, { ...team, temporal, onStep, signal: gone.signal })
    .catch((error) => {
      throw gone.signal.aborted ? new Error(`The simulated worker was lost, after ${JSON.stringify(seen)}.`) : error;
    })
    .finally(() => worker.kill("SIGKILL"));
  const rate = (ms: number): number => round(MEMBERS / (ms / 1000), 0);
  return [
    { measure: "1,000 simulated members: turns started", value: rate(seen.started - seen.begun), unit: "a second" },
    { measure: "1,000 simulated members: tool calls", value: round(seen.callsPerSecond, 0), unit: "a second" },
    { measure: "1,000 simulated members: tasks landed", value: rate(seen.landed - seen.reporting), unit: "a second" },
    {
      measure: "1,000 simulated members: peak memory",
      value: round(process.resourceUsage().maxRSS / 1024, 0),
      unit: "MB",
    },
  ];
}

function round(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}

if (import.meta.main) console.table(await measure());
