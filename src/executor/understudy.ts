import { lstatSync, type Stats } from "node:fs";
import path from "node:path";
import type { Workspace } from "../workspace/site.ts";
import { type Agent, keyOf, startAgent } from "./agent.ts";
import type { Casting, Host } from "./executor.ts";
import type { Machine } from "./machine.ts";

/** Agents read these when they start. */
const GUIDES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/** An agent that is started ahead of its first turn. Whatever goes wrong here goes wrong again in that turn. */
export class Understudy {
  readonly #machine: Machine;
  readonly #host: Host;
  #waiting?: { fit: string; abort: AbortController; agent: Promise<Agent | undefined> };
  #leaving: Promise<unknown> = Promise.resolve();

  constructor(machine: Machine, host: Host) {
    this.#machine = machine;
    this.#host = host;
  }

  get isWaiting(): boolean {
    return this.#waiting !== undefined;
  }

  start(casting: Casting, workspace: Workspace): void {
    const fit = fitOf(casting, workspace, false);
    if (this.#waiting?.fit === fit) return;
    const abort = new AbortController();
    const agent = this.dismiss()
      .then(() => startAgent(this.#machine, this.#host, casting, workspace, false, abort.signal))
      .catch(() => undefined);
    this.#waiting = { fit, abort, agent };
  }

  /** Gives the agent, if it is just what starting one now would give. */
  async take(
    casting: Casting,
    workspace: Workspace,
    readOnly: boolean,
    signal: AbortSignal,
  ): Promise<Agent | undefined> {
    const waiting = this.#waiting;
    if (waiting?.fit !== fitOf(casting, workspace, readOnly)) return void (await this.dismiss());
    this.#waiting = undefined;
    const abort = (): void => waiting.abort.abort();
    signal.addEventListener("abort", abort);
    return waiting.agent.finally(() => signal.removeEventListener("abort", abort));
  }

  /** It has had no turn, so it has nothing to finish. */
  async dismiss(): Promise<void> {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    waiting?.abort.abort();
    if (waiting) this.#leaving = waiting.agent.then((agent) => agent?.close(0)).catch(() => {});
    await this.#leaving;
  }
}

/** It changes when the folder is made anew, or its guidance is edited. */
function fitOf(casting: Casting, workspace: Workspace, readOnly: boolean): string {
  const entry = (name: string): Stats | undefined =>
    lstatSync(path.join(workspace.dir, name), { throwIfNoEntry: false });
  return JSON.stringify([
    keyOf(casting, workspace, readOnly),
    entry(".")?.ino,
    GUIDES.map((name) => entry(name)?.ctimeMs),
  ]);
}
