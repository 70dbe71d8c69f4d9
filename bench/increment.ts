import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { compileIncrement } from "../src/formats/specweave/compile.ts";
import { INCREMENTS, loadIncrement } from "../src/formats/specweave/increments.ts";
import type { Figure } from "./support/figure.ts";

const RUNS = 3;
const PHASES = ["[RED]", "[GREEN]", "[REFACTOR]", "[P]", "[P]"];

/** Reading an increment from disk and compiling it to a task graph. */
export async function measure(): Promise<Figure[]> {
  const root = mkdtempSync(path.join(tmpdir(), "increment-"));
  try {
    const [small, large] = [write(root, 500), write(root, 5000)];
    // The small one is loaded ten times a run, so that both pay for the same garbage collection.
    const runs = Array.from({ length: RUNS }, () => ({ few: time(root, small, 10), many: time(root, large, 1) }));
    const few = Math.min(...runs.map((run) => run.few));
    const many = Math.min(...runs.map((run) => run.many));
    return [
      { measure: "Load an increment of 500 tasks", value: Math.round(few), unit: "ms" },
      { measure: "Load an increment of 5,000 tasks", value: Math.round(many), unit: "ms" },
      { measure: "Cost of ten times the tasks", value: Number((many / few).toFixed(1)), unit: "×", target: "about 10" },
    ];
  } finally {
    rmSync(root, { recursive: true });
  }
}

function write(root: string, count: number): string {
  const name = `${count}-bench`;
  const folder = path.join(root, INCREMENTS, name);
  const each = (line: (n: number) => string): string => Array.from({ length: count }, (_, n) => line(n)).join("\n");
  const task = (n: number): string =>
    `### T-${n + 1}: ${PHASES[n % PHASES.length]} Step ${n}\n**Satisfies ACs**: AC-US1-${n} | **Status**: [ ] pending\n\n- Change it\n- Test it\n`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "tasks.md"), each(task));
  writeFileSync(
    path.join(folder, "spec.md"),
    each((n) => `- [ ] **AC-US1-${n}**: Step ${n} works`),
  );
  return name;
}

/** Milliseconds for one load. */
function time(root: string, name: string, loads: number): number {
  const start = performance.now();
  for (let load = 0; load < loads; load++) {
    compileIncrement(loadIncrement(root, name), {
      tdd: true,
      strict: true,
      oneAtATime: false,
      repoOf: () => undefined,
      tick: () => [],
    });
  }
  return (performance.now() - start) / loads;
}
