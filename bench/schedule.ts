// Whole teams against their limits: a random graph against its lower bound, and landing together against one by one.
import { setTimeout as sleep } from "node:timers/promises";
import { conductTeam } from "../src/team/conduct.ts";
import { type Script, startScriptedModel, teamTool, writeFile } from "../src/testing/index.ts";
import { dice } from "../tests/simulation/dice.ts";
import type { Figure } from "./support/figure.ts";
import { type Project, round, withProject } from "./support/project.ts";

const TURN_MS = 2000;
const FILES = Object.fromEntries(
  Array.from({ length: 200 }, (_, index) => [`src/${index % 20}/${index}.js`, `// ${index}\n`]),
);
const done = teamTool("report", { status: "DONE", summary: "Done." });

export function measure(): Promise<Figure[]> {
  return withProject(FILES, async (project) => [...(await graph(project)), ...(await landing(project))]);
}

/** Gives when each task was reported and finished, and which were sent back. */
async function run({ env, team }: Project, tasks: object[], request: object, script: Script) {
  const model = await startScriptedModel(script);
  const times = { first: 0, firstReport: 0, lastLanding: 0, sentBack: new Set<string>() };
  try {
    const folder = await team(tasks, { agent: "builtin", model: "local/scripted", baseUrl: model.url, ...request });
    await conductTeam(folder, {
      env,
      onStep({ at, events }) {
        for (const event of events) {
          if (event.type === "TurnBegan") times.first ||= at;
          if (event.type === "Reported") times.firstReport ||= at;
          if (event.type === "BatchLanded") times.lastLanding = at;
          if (event.type === "TaskSentBack") times.sentBack.add(event.task);
        }
      },
    });
    return times;
  } finally {
    await model.close();
  }
}

async function graph(project: Project): Promise<Figure[]> {
  const [count, members] = [200, 16];
  const { below } = dice(Date.now());
  const depths: number[] = [];
  const tasks = Array.from({ length: count }, (_, index) => {
    const after = [...new Set(Array.from({ length: index && below(3) }, () => below(index)))];
    depths.push(1 + Math.max(0, ...after.map((earlier) => depths[earlier] ?? 0)));
    return { id: `t${index}`, after: after.map((earlier) => `t${earlier}`) };
  });
  const { first, lastLanding } = await run(project, tasks, { maxAgents: members }, async ({ task }) => {
    await sleep(TURN_MS);
    return { calls: [writeFile(`work/${task}.txt`, "x"), done] };
  });
  const bound = Math.max(Math.max(...depths), count / members) * TURN_MS;
  return [
    {
      measure: `Random graph of ${count} tasks, ${members} members, 2 s turns, against its lower bound`,
      value: round((lastLanding - first) / bound, 3),
      unit: "×",
      target: "at most 1.10",
    },
  ];
}

async function landing(project: Project): Promise<Figure[]> {
  const count = 32;
  const ids = Array.from({ length: count }, (_, index) => `t${index}`);
  const request = { maxAgents: count, test: "sleep 2; ! grep -rqs bad work" };
  async function time(tasks: object[], together: boolean, bad?: string): Promise<number> {
    const { promise: all, resolve } = Promise.withResolvers<void>();
    let arrived = 0;
    const { firstReport, lastLanding, sentBack } = await run(project, tasks, request, async ({ task, replies }) => {
      if (replies > 0) return { calls: [teamTool("report", { status: "BLOCKED", summary: "Left as it is." })] };
      if (++arrived === count || !together) resolve();
      await all;
      return { calls: [writeFile(`work/${task}.txt`, task === bad ? "bad" : "good"), done] };
    });
    if ([...sentBack].join() !== (bad ?? "")) throw new Error(`Sent back: ${[...sentBack].join()}`);
    return lastLanding - firstReport;
  }
  const independent = ids.map((id) => ({ id }));
  const oneByOne = await time(
    ids.map((id, index) => ({ id, after: ids.slice(Math.max(0, index - 1), index) })),
    false,
  );
  const together = await time(independent, true);
  const withBad = await time(independent, true, ids[dice(Date.now()).below(count)]);
  return [
    { measure: "32 tasks land one by one, with a 2 s suite", value: round(oneByOne / 1000, 1), unit: "s" },
    {
      measure: "Finishing together, they land faster by",
      value: round(oneByOne / together, 1),
      unit: "×",
      target: "at least 8",
    },
    {
      measure: "With one bad change among them, which alone is refused",
      value: round(oneByOne / withBad, 1),
      unit: "×",
      target: "at least 2.5",
    },
  ];
}
