import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { stringify } from "yaml";
import { listRoles } from "../src/formats/roles.ts";
import { planTeam } from "../src/planning/plan-team.ts";

interface Figure {
  measure: string;
  value: number;
  unit: string;
  target?: string;
}

const SIZES = [500, 5000] as const;

/** Times reading agent files and planning presets, at two sizes each. */
export async function measure(): Promise<Figure[]> {
  const cwd = mkdtempSync(path.join(tmpdir(), "ropeteam-bench-"));
  const env = { HOME: path.join(cwd, "home"), PATH: process.env.PATH };
  const put = (file: string, text: string): void => {
    mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    writeFileSync(path.join(cwd, file), text);
  };
  const plan = (preset: string): Promise<unknown> =>
    planTeam({ cwd, env, preset, goal: "Go", agent: "seat", test: "true" });
  try {
    const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
    execFileSync("git", ["init", "-q"], { cwd, env });
    execFileSync("git", [...identity, "commit", "-q", "--allow-empty", "-m", "Start"], { cwd, env });
    return [
      { measure: "plan the tdd preset", value: await median(() => plan("tdd")), unit: "ms" },
      { measure: "plan the auto preset", value: await median(() => plan("auto")), unit: "ms" },
      ...(await scaling("plan a preset of", "tasks", (size) => {
        put(".ropeteam/presets/chain.yaml", stringify({ tasks: Array.from({ length: size }, (_, id) => chained(id)) }));
        return () => plan("chain");
      })),
      ...(await scaling("read", "agent files", (size) => {
        for (let index = 0; index < size; index++)
          put(`.claude/agents/${index % 20}/agent-${index}.md`, agentFile(index));
        return () => listRoles(cwd, env);
      })),
    ];
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

async function scaling(verb: string, things: string, prepare: (size: number) => () => unknown): Promise<Figure[]> {
  const [few, many] = SIZES;
  const small = await median(prepare(few));
  const large = await median(prepare(many));
  return [
    { measure: `${verb} ${few} ${things}`, value: small, unit: "ms" },
    { measure: `${verb} ${many} ${things}`, value: large, unit: "ms" },
    { measure: `cost of ten times the ${things}`, value: large / small, unit: "×", target: "≤ 10" },
  ];
}

async function median(run: () => unknown): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < 3; round++) {
    const start = performance.now();
    await run();
    times.push(performance.now() - start);
  }
  return times.sort((one, other) => one - other)[1] ?? Number.NaN;
}

function chained(id: number): object {
  const waits = id > 0 && { after: [id - 1], when: { "0.status": "completed" } };
  return { id, role: "engineer", do: `Do part ${id}.`, owns: [`src/${id}/`], review: ["grill"], ...waits };
}

/** Every fourth is not strict YAML, as among real files. */
function agentFile(index: number): string {
  const description = index % 4 === 0 ? "Use it when: asked.\nContext: an example" : "Does one job.";
  const prompt = "Follow these instructions with care.\n".repeat(150);
  return `---\nname: agent-${index}\ndescription: ${description}\ntools: Read, Grep\nmodel: sonnet\n---\n${prompt}`;
}
