// What every contender gets: the same repository, an empty home, a fake key and a scripted model on loopback.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Script, type ScriptedModel, startScriptedModel } from "../../src/testing/index.ts";
import { findProgram } from "../../tests/support/programs.ts";

export const MODEL = "claude-sonnet-4-6";
export const KEY = "sk-ant-fake-key-for-the-benchmark";
export const STEPS = 8;
export const SPAWNS = 8;

const FILES = 200;
const PATIENCE_MS = 90_000;

export interface Stage {
  root: string;
  cwd: string;
  env: Record<string, string>;
  model: ScriptedModel;
}

/** Gives what `use` gives, and clears the stage. */
export async function onStage<Result>(script: Script, use: (stage: Stage) => Promise<Result>): Promise<Result> {
  const root = realpathSync(mkdtempSync(path.join(os.tmpdir(), "coordination-")));
  const cwd = path.join(root, "project");
  const programs = [process.execPath, findProgram("claude") ?? ""].map((file) => path.dirname(file));
  const env = {
    PATH: [...programs, process.env.PATH].join(path.delimiter),
    HOME: path.join(root, "home"),
    LANG: "C.UTF-8",
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  put(env.HOME, ".gitconfig", "[user]\nname = Bench\nemail = bench@example.com\n");
  for (let n = 0; n < FILES; n++) put(cwd, `src/part-${n % 10}/file-${n}.txt`, `Line ${n}\n`.repeat(40));
  execFileSync("sh", ["-c", "git init -qb main && git add -A && git commit -qm Start"], { cwd, env });
  const model = await startScriptedModel(script);
  try {
    return await use({ root, cwd, env, model });
  } finally {
    await model.close().finally(() => rmSync(root, { recursive: true, force: true, maxRetries: 10 }));
  }
}

export function put(folder: string, file: string, text: string): void {
  mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
  writeFileSync(path.join(folder, file), text);
}

/** Rejects with `explain()` if a scene never gets that far. */
export function inTime<Value>(pending: Promise<Value>, explain: () => string): Promise<Value> {
  const late = sleep(PATIENCE_MS, undefined, { ref: false }).then(() => Promise.reject(new Error(explain())));
  return Promise.race([pending, late]);
}

/** Times the way from one of the model's replies to the request that it leads to. */
export class Laps {
  readonly times: number[] = [];
  readonly #count: number;
  readonly #all = Promise.withResolvers<number[]>();
  #lap = Promise.withResolvers<void>();
  #start?: number;

  constructor(count: number) {
    this.#count = count;
  }

  get done(): Promise<number[]> {
    return this.#all.promise;
  }

  /** The model first works for a random time, uncounted, so that no run locks onto a program's polling. */
  async start(): Promise<void> {
    await this.stopped();
    this.#lap = Promise.withResolvers();
    await sleep(400 + Math.random() * 1000);
    this.#start = performance.now();
  }

  stop(at: number): void {
    if (this.#start === undefined) return;
    this.times.push(at - this.#start);
    this.#start = undefined;
    this.#lap.resolve();
    if (this.times.length === this.#count) this.#all.resolve(this.times);
  }

  async stopped(): Promise<void> {
    if (this.#start !== undefined) await this.#lap.promise;
  }
}

/** A model call that never returns: its member stays at work. */
export function forever(): Promise<never> {
  return new Promise(() => {});
}
