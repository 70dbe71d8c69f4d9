// What a long history costs: a step of the core, and reading the journal back.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Journal } from "../src/conductor/journal.ts";
import type { Command } from "../src/core/decide.ts";
import type { Step } from "../src/core/events.ts";
import type { Job } from "../src/core/jobs.ts";
import type { Outcome } from "../src/core/outcomes.ts";
import { initialState } from "../src/core/state.ts";
import { step } from "../src/core/step.ts";
import { dice } from "../tests/simulation/dice.ts";
import { planOf } from "../tests/support/plan.ts";
import type { Figure } from "./support/figure.ts";
import { median } from "./support/figure.ts";
import { round } from "./support/project.ts";

const MESSAGES_PER_TASK = 10;

export async function measure(): Promise<Figure[]> {
  live(1000);
  const [small, large] = [1000, 10_000].map((count) => {
    const runs = [live(count), live(count), live(count)];
    return { step: median(runs.map(({ stepMs }) => stepMs)), resume: median(runs.map(({ resumeMs }) => resumeMs)) };
  }) as [Record<"step" | "resume", number>, Record<"step" | "resume", number>];
  return [
    { measure: "Mean step, 10,000 tasks and 100,000 messages", value: round(large.step * 1000, 1), unit: "µs" },
    {
      measure: "That against a tenth of the size",
      value: round(large.step / small.step),
      unit: "×",
      target: "at most 1.5",
    },
    { measure: "Replaying that journal", value: Math.round(large.resume), unit: "ms" },
    {
      measure: "That against a tenth of the size, per task",
      value: round(large.resume / small.resume / 10),
      unit: "×",
      target: "at most 1.5",
    },
  ];
}

function outcomeOf(job: Job): Outcome {
  const made = { commit: job.id, tree: job.id };
  if (job.kind === "build") return job.tasks.map(() => made);
  if (job.kind === "publish") return { at: job.to };
  if (job.kind === "check") return { ending: "passed", output: "", ms: 1 };
  if (job.kind !== "snapshot") return { kind: "ended" };
  const change = {
    path: `src/${job.task}/a.js`,
    kind: "added",
    content: "x",
    test: false,
    guarded: false,
    dependencies: false,
  } as const;
  return { ...made, patch: job.id, changes: [change], dropped: [], markers: [], todos: [], signals: [] };
}

/** A team of 16 works through a random graph in which every task has a scope. */
function live(count: number): { stepMs: number; resumeMs: number } {
  const { below } = dice(count);
  const tasks = Array.from({ length: count }, (_, index) => ({
    id: `t${index}`,
    after: index > 0 && below(2) ? [`t${below(index)}`] : [],
    owns: [`src/t${index}/`],
  }));
  const plan = planOf(tasks, { limits: { agents: 16 } });
  const state = initialState(plan, {}, 0);
  const steps: Step[] = [];
  const send = (command: Command): void => void steps.push({ at: 0, events: step(state, command, 0).events });
  const began = performance.now();
  send({ type: "formTeam" });
  send({ type: "resume" });
  for (const job of state.jobs.values()) {
    if (job.kind === "turn") {
      const by = { name: job.member, turn: job.id };
      for (let sent = 0; sent < MESSAGES_PER_TASK; sent++) {
        send({ type: "sendMessage", to: job.member, text: "A word from the user.", by: { name: "user" } });
        send({ type: "readMail", by });
      }
      send({ type: "report", report: { status: "DONE", summary: "Done." }, by });
    }
    send({ type: "finishJob", job: job.id, outcome: outcomeOf(job) });
  }
  const stepMs = (performance.now() - began) / steps.length;
  if (state.unfinished > 0) throw new Error(`${state.unfinished} tasks did not finish.`);

  const dir = mkdtempSync(path.join(tmpdir(), "ropeteam-bench-"));
  try {
    const file = path.join(dir, "journal.db");
    Journal.create(file, { plan, starts: {}, at: 0 }, steps[0] as Step);
    const journal = Journal.open(file);
    journal.append(steps.slice(1));
    const reading = performance.now();
    journal.load();
    const resumeMs = performance.now() - reading;
    journal.close();
    return { stepMs, resumeMs };
  } finally {
    rmSync(dir, { recursive: true });
  }
}
