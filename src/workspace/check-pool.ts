import path from "node:path";
import type { CommandResult } from "../core/change.ts";
import { freeBytes, removeTree, saysDiskIsFull } from "./disk.ts";
import { type Inventory, restoreInventory, takeInventory } from "./inventory.ts";
import type { RunRequest } from "./site.ts";
import { type Ground, Space } from "./space.ts";
import { expand } from "./submodules.ts";

interface Copy {
  space: Space;
  /** Settles when what the last command left is gone. Absent until this process has used the copy. */
  tidy?: Promise<void>;
  /** What set-up made, and from which tree. */
  made?: { inventory: Inventory; tree: string };
}

/** Set-up output with such a name was built from the source, and would be stale for any other tree. */
const BUILT = /(^|\/)(dist|build|out|lib|bin)\/$/;

/** The clean copies on which commands run, one command at a time on each. */
export class CheckPool {
  readonly #ground: Ground;
  /** The most recently used comes last, so that few copies ever need setting up. */
  readonly #free: Copy[];
  readonly #waiting = new Set<(copy: Copy) => void>();

  constructor(ground: Ground, dir: string, slots: number) {
    this.#ground = ground;
    this.#free = Array.from({ length: slots }, (_, n) => ({
      space: new Space(ground, path.join(dir, `${slots - n}`)),
    }));
  }

  run(commit: string, request: RunRequest, signal: AbortSignal): Promise<CommandResult> {
    return this.#borrow(signal, async (copy) => {
      const { space } = copy;
      const held = await expand(this.#ground.store, commit);
      await space.checkOut(held.tree);
      const stale = copy.made?.tree !== held.tree && space.installed.outputs.some((name) => BUILT.test(name));
      const due = stale || (await space.needsSetup(held.tree));
      if (due) await forgetSetup(copy);
      await space.furnish(commit, held);
      if (due) {
        const failure = await space.setUp(held.tree, signal);
        if (failure) return unlessDiskIsFull(space, failure);
        copy.made = { inventory: await takeInventory(outputsOf(space)), tree: held.tree };
      }
      return unlessDiskIsFull(space, await space.run(request, signal));
    });
  }

  /** Runs commands on a copy without set-up, and gives the tree of its files afterwards, unless one fails. */
  transform(commit: string, commands: string[], timeoutMs: number, signal: AbortSignal): Promise<string | undefined> {
    return this.#borrow(signal, async (copy) => {
      const { space } = copy;
      const held = await expand(this.#ground.store, commit);
      await space.checkOut(held.tree);
      await forgetSetup(copy);
      await space.furnish(commit, held);
      for (const command of commands)
        if ((await space.run({ command, timeoutMs }, signal)).ending !== "passed") return undefined;
      return space.files.capture(async () => held.tree, [], this.#ground.copy);
    });
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#free.map((copy) => copy.tidy));
  }

  async #borrow<T>(signal: AbortSignal, use: (copy: Copy) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const copy = this.#free.pop() ?? (await this.#wait(signal));
    try {
      await (copy.tidy ?? copy.space.files.recover().then(() => tidy(copy)));
      return await use(copy);
    } finally {
      copy.tidy = tidy(copy);
      // Its next user meets the failure.
      copy.tidy.catch(() => {});
      const [next] = this.#waiting;
      if (next) next(copy);
      else this.#free.push(copy);
    }
  }

  #wait(signal: AbortSignal): Promise<Copy> {
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        this.#waiting.delete(take);
        reject(signal.reason);
      };
      const take = (copy: Copy): void => {
        this.#waiting.delete(take);
        signal.removeEventListener("abort", abort);
        resolve(copy);
      };
      this.#waiting.add(take);
      signal.addEventListener("abort", abort, { once: true });
    });
  }
}

/** A failure for want of space says nothing about the code, so it must not count as a check's result. */
async function unlessDiskIsFull({ root }: Space, result: CommandResult): Promise<CommandResult> {
  // A program that ran out of space may have removed what it wrote.
  const enough = saysDiskIsFull(result.output) ? 2 ** 30 : 2 ** 20;
  if (result.ending === "passed" || (await freeBytes(root)) >= enough) return result;
  throw new Error(`The disk that holds ${root} is full.`);
}

/** Removes all that is untracked, apart from set-up output that is still exactly as set-up left it. */
async function tidy(copy: Copy): Promise<void> {
  const { space, made } = copy;
  const intact = made && (await restoreInventory(outputsOf(space), made.inventory).catch(() => false));
  await (intact ? space.scrub() : forgetSetup(copy));
}

async function forgetSetup(copy: Copy): Promise<void> {
  copy.made = undefined;
  copy.space.installed = { outputs: [] };
  await Promise.all([copy.space.scrub(), removeTree(copy.space.cache), removeTree(copy.space.tools)]);
}

function outputsOf({ files, installed, cache, tools }: Space): string[] {
  return [cache, tools, ...installed.outputs.map((name) => path.resolve(files.dir, name))];
}
