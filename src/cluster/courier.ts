import { createReadStream } from "node:fs";
import path from "node:path";
import { entryAt, writeDurably } from "../workspace/disk.ts";
import type { Store } from "../workspace/store.ts";
import type { Dialled } from "./connection.ts";
import { keepLargeFile, largeFile, largeFilesIn, pack, unpack } from "./packs.ts";

/** How many of the commits that both sides have are named when asking for more. */
const HAS_KEPT = 8;
const LAST_RECEIVED = "refs/received";

/** Carries one repository's commits between a worker's store and the conductor's. */
export class Courier {
  readonly #store: Store;
  readonly #repo: string;
  readonly #connection: Dialled;
  /** LFS files that the conductor has. */
  readonly #shared = new Set<string>();
  #has: string[] = [];
  #fetching: Promise<unknown> = Promise.resolve();

  constructor(store: Store, repo: string, connection: Dialled) {
    this.#store = store;
    this.#repo = repo;
    this.#connection = connection;
  }

  /** One fetch at a time, so that members who start together cost one copy of the history. */
  async fetch(commits: string[]): Promise<void> {
    if ((await this.#missing(commits)).length === 0) return;
    const fetched = this.#fetching.then(async () => this.#fetch(await this.#missing(commits)));
    this.#fetching = fetched.catch(() => {});
    await fetched;
  }

  /** `base` is a commit that the conductor has. */
  async send(commit: string, base: string[]): Promise<void> {
    const [store, repo, connection] = [this.#store, this.#repo, this.#connection];
    for (const id of await largeFilesIn(store)) {
      if (this.#shared.has(id)) continue;
      await connection.put({ kind: "put-large-file", repo, id }, createReadStream(largeFile(store, id)));
      this.#shared.add(id);
    }
    if (!base.includes(commit)) await connection.put({ kind: "put-commit", repo, commit }, pack(store, [commit], base));
  }

  async #missing(commits: string[]): Promise<string[]> {
    const kept = await Promise.all(commits.map((commit) => this.#store.objects.read(`refs/kept/${commit}`)));
    return [...new Set(commits.filter((_, index) => !kept[index]))];
  }

  async #fetch(commits: string[]): Promise<void> {
    const [store, repo, connection] = [this.#store, this.#repo, this.#connection];
    const [first] = commits;
    if (first === undefined) return;
    const earlier = this.#has.length === 0 && (await store.objects.read(LAST_RECEIVED));
    const has = earlier ? [earlier.id] : this.#has;
    const { shallow, largeFiles } = await connection.link.ask("extras", repo, commits);
    if (shallow) await writeDurably(path.join(store.dir, "shallow"), shallow);
    for (const id of largeFiles) {
      this.#shared.add(id);
      if (await entryAt(largeFile(store, id))) continue;
      await keepLargeFile(store, id, await connection.get({ kind: "get-large-file", repo, id }));
    }
    const bytes = await connection.get({ kind: "get-commits", repo, commits, has });
    await unpack(store, bytes, commits, has.length === 0 ? "history" : "change");
    if (this.#has.length === 0) await store.keep(first, LAST_RECEIVED);
    this.#has = [...has, ...commits].slice(-HAS_KEPT);
  }
}
