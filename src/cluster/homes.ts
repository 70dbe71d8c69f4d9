import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { filesUnder, writeDurably } from "../workspace/disk.ts";
import { newId } from "./key.ts";

/** Where a member's workspace is. */
export interface Home {
  member: string;
  worker: string;
  /** New with each move. A worker that the member returns to then uses nothing that it had before. */
  stay: string;
  /** Its last conversation there. */
  conversation?: string;
}

/** Kept on disk, so that after a restart each member goes back to its workspace and conversation. */
export class Homes {
  readonly #dir: string;
  readonly #homes: Map<string, Home>;
  readonly #writes = new Map<string, Promise<void>>();

  private constructor(dir: string, homes: Home[]) {
    this.#dir = dir;
    this.#homes = new Map(homes.map((home) => [home.member, home]));
  }

  static async open(dir: string): Promise<Homes> {
    const homes: Home[] = [];
    for (const file of await filesUnder(dir))
      if (file.endsWith(".json")) homes.push(JSON.parse(await readFile(path.join(dir, file), "utf8")));
    return new Homes(dir, homes);
  }

  get(member: string): Home | undefined {
    return this.#homes.get(member);
  }

  /** `get` knows at once. Nothing may run in the new home before this resolves. */
  async settle(member: string, worker: string, conversation?: string): Promise<Home> {
    const before = this.#homes.get(member);
    const stays = before?.worker === worker;
    const home = stays
      ? { ...before, conversation: conversation ?? before.conversation }
      : { member, worker, stay: newId(), conversation };
    if (!stays || home.conversation !== before.conversation) {
      this.#homes.set(member, home);
      const file = path.join(this.#dir, `${createHash("sha256").update(member).digest("hex")}.json`);
      const write = (): Promise<void> => writeDurably(file, JSON.stringify(home));
      this.#writes.set(member, this.#writes.get(member)?.then(write, write) ?? write());
    }
    await this.#writes.get(member);
    return home;
  }
}
