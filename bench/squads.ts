import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { writeSpawnRequest } from "../src/formats/spawn-request.ts";
import { planTeam } from "../src/planning/plan-team.ts";
import { conductTeam } from "../src/team/conduct.ts";
import { createTeam } from "../src/team/create.ts";
import { type ModelRequest, startScriptedModel, type ToolCall, teamTool, writeFile } from "../src/testing/index.ts";
import type { Figure } from "./support/figure.ts";

/** What the lead is told in a run of the `squad` preset, with a scripted model. */
export async function measure(): Promise<Figure[]> {
  const runs = [await run(2, 3), await run(2, 12), await run(4, 3)] as const;
  const growth = (at: 1 | 2): number => Number((runs[at].told / runs[0].told).toFixed(2));
  return [
    ...runs.flatMap(({ shape, told, sent, calls }) => [
      { measure: `Told to the lead after its brief, ${shape} (scripted)`, value: told, unit: "bytes" },
      { measure: `The lead's ${calls} model requests in all, ${shape}`, value: sent, unit: "bytes" },
    ]),
    { measure: "Four times the workers", value: growth(1), unit: "×", target: "at most 1.2" },
    { measure: "Twice the squads", value: growth(2), unit: "×" },
  ];
}

interface Run {
  shape: string;
  /** Messages and tool results, each counted once. */
  told: number;
  /** Whole request bodies, which repeat the instructions, tools and conversation. */
  sent: number;
  calls: number;
}

async function run(squads: number, workers: number): Promise<Run> {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "squads-")));
  const cwd = path.join(root, "project");
  const env = { PATH: process.env.PATH, HOME: root, ROPETEAM_HOME: path.join(root, "state") };
  const model = await startScriptedModel((request) => {
    const calls = play(request, squads, workers);
    return calls.length > 0 ? { calls } : "Waiting.";
  });
  try {
    mkdirSync(cwd);
    execFileSync("git", ["init", "-q"], { cwd, env });
    const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
    execFileSync("git", [...identity, "commit", "-qm", "Start", "--allow-empty"], { cwd, env });
    const scripted = { agent: "builtin", model: "local/scripted", baseUrl: model.url, sandbox: false };
    const plan = await planTeam({ cwd, env, goal: "Build the parts.", preset: "squad", ...scripted });
    const { status } = await conductTeam(await createTeam(plan, env), { env });
    if (status !== "complete") throw new Error(`The team is ${status}.`);
    const requests = model.requests.filter(({ role }) => role === "lead");
    const news = requests
      .slice(1)
      .map((request) => request.news)
      .join("");
    return {
      shape: `${squads} squads of ${workers}`,
      told: Buffer.byteLength(news),
      sent: requests.reduce((sum, { bytes }) => sum + bytes, 0),
      calls: requests.length,
    };
  } finally {
    await model.close();
    rmSync(root, { recursive: true, force: true });
  }
}

function play(
  { role, member = "", task = "", news, replies }: ModelRequest,
  squads: number,
  workers: number,
): ToolCall[] {
  const done = teamTool("report", { status: "DONE", summary: "It is built, and does what the task asked for." });
  if (news.includes("Every task that you added is finished")) return [done];
  if (role === "engineer") return replies === 0 ? [writeFile(`${task}/index.js`, `// ${member}\n`), done] : [];
  if (role === "squad-leader")
    return replies === 0 ? [teamTool("request_spawn", { request: requestOf(task, workers) })] : [];
  const tasks = Array.from({ length: squads }, (_, at) => ({
    id: `part-${at}`,
    do: "Build it.",
    role: "squad-leader",
  }));
  if (replies === 0) return [teamTool("add_tasks", { tasks })];
  return [...news.matchAll(/^Question (q\d+)/gm)].map(([, question]) => teamTool("answer", { question, text: "yes" }));
}

function requestOf(squad: string, workers: number): string {
  const ids = Array.from({ length: workers }, (_, at) => String(at + 1));
  return writeSpawnRequest({
    task: "Build it.",
    pattern: "Fan-Out/Fan-In",
    topology: "hub-and-spoke",
    agents: ids.map((id) => ({
      name: `${squad}-${id}`,
      type: "engineer",
      role: "Builds a piece",
      owns: [`${squad}/${id}/`],
    })),
    existingSkills: [],
    missingSkills: [],
    tasks: ids.map((id) => ({
      id,
      description: "Build the piece",
      owner: `${squad}-${id}`,
      blockedBy: [],
      parallelWith: [],
    })),
  });
}
