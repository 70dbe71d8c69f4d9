import { type ChildProcessWithoutNullStreams as Child, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Socket } from "node:net";
import type { Writable } from "node:stream";
import type { Env } from "../env.ts";
import { shellQuote } from "./shell-quote.ts";

/** Starts a program, with `env` added to the usual variables. Write to `input`, not to `child.stdin`. */
export type Start = (command: string, args: string[], cwd: string, env?: Env) => { child: Child; input: Writable };

/** As many programs as a hand-off runs. */
const SHELLS = 8;
const LULL_MS = 100;
/** Between two forks, so that nothing waits behind more than one. */
const GAP_MS = 10;
/** A signal to the whole process group is not for a waiting shell, which ends with its input. */
const SIGNALS = "HUP INT TERM";

export function spawning(usual: Env): Start {
  return (command, args, cwd, env) => {
    const child = spawn(command, args, { cwd, env: { ...usual, ...env } });
    return { child, input: child.stdin };
  };
}

/**
 * Forking Node stops it for longer than most git commands take. So shells are forked during a lull, and each waits to
 * be told which program to become. When none is waiting, the program is spawned.
 */
export class Standby {
  readonly #env: Env;
  readonly #shells = new Set<Child>();
  #refill?: NodeJS.Timeout;
  #closed = false;

  constructor(env: Env) {
    this.#env = env;
  }

  readonly start: Start = (command, args, cwd, env = {}) => {
    this.#refillAfter(LULL_MS);
    const [shell] = this.#shells;
    const script = [
      `trap - ${SIGNALS}`,
      `cd ${shellQuote(cwd)}`,
      ...Object.entries(env).map(([name, value]) =>
        value === undefined ? `unset ${name}` : `export ${name}=${shellQuote(value)}`,
      ),
      `exec ${[command, ...args].map(shellQuote).join(" ")} <&3 3<&-\n`,
    ].join(" && ");
    // Spawning also gives the right error for a missing folder, and for a character that a shell would drop.
    if (!shell || !existsSync(cwd) || script.includes("\0")) return spawning(this.#env)(command, args, cwd, env);
    this.#shells.delete(shell);
    keepsAlive(shell, true).stdin.end(script);
    return { child: shell, input: shell.stdio[3] as Writable };
  };

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#refill);
    const shells = [...this.#shells];
    this.#shells.clear();
    for (const shell of shells) keepsAlive(shell, true).stdin.end();
    await Promise.all(shells.map((shell) => once(shell, "close")));
  }

  #refillAfter(ms: number): void {
    clearTimeout(this.#refill);
    if (!this.#closed) this.#refill = setTimeout(() => this.#add().catch(() => {}), ms).unref();
  }

  /** If it fails, so does the next `start`, whose caller learns why. */
  async #add(): Promise<void> {
    if (this.#shells.size === SHELLS) return;
    const shell = spawn("/bin/sh", ["-s"], { cwd: "/", env: this.#env, stdio: ["pipe", "pipe", "pipe", "pipe"] });
    shell.on("exit", () => this.#shells.delete(shell));
    await once(shell, "spawn");
    shell.stdin.on("error", () => {}).write(`trap '' ${SIGNALS}\n`);
    this.#shells.add(keepsAlive(shell, false));
    this.#refillAfter(GAP_MS);
  }
}

/** Sets whether this process waits for the child before it exits. */
function keepsAlive(child: Child, keeps: boolean): Child {
  for (const handle of [child, ...child.stdio.filter((pipe) => pipe instanceof Socket)])
    handle[keeps ? "ref" : "unref"]();
  return child;
}
