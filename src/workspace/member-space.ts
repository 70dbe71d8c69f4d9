import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Placement } from "../core/change.ts";
import { entryAt, ifMissing, writeDurably } from "./disk.ts";
import { fromLatin1 } from "./git.ts";
import { rescueCommits } from "./own-git.ts";
import type { Workspace } from "./site.ts";
import { type Ground, type Installed, Space } from "./space.ts";
import type { Commit } from "./store.ts";
import { collapse, type Expanded, expand } from "./submodules.ts";

interface State {
  member?: string;
  placement?: Placement;
  /** The files are the member's work. Otherwise they were being changed, and the last saved work is what counts. */
  ready?: boolean;
  installed?: Installed;
}

/** A workspace's files at one moment. */
export interface Captured {
  tree: string;
  /** Changes inside submodules, which no commit of this repository can hold. */
  inSubmodules: string[];
  /** These are the last saved files, since the workspace had been deleted. */
  rebuilt: boolean;
}

/** One workspace of the pool, and its record on disk. Its methods must not overlap. */
export class MemberSpace {
  readonly space: Space;
  readonly #ground: Ground;
  #state: State = {};
  /** Nobody has touched it since it was scrubbed. It holds this tree, if one is named, furnished for `head`. */
  #spare?: { tree?: string; head?: Commit };
  #saved?: Commit;
  /** The last placing found the member's files deleted. */
  #wasDeleted = false;

  constructor(ground: Ground, root: string) {
    this.space = new Space(ground, root);
    this.#ground = ground;
  }

  /** Takes up where an earlier process stopped. Gives the member that it belongs to. */
  async load(): Promise<string | undefined> {
    this.#state = JSON.parse((await readFile(this.#stateFile, "utf8").catch(ifMissing)) ?? "{}");
    this.space.installed = this.#state.installed ?? { outputs: [] };
    await this.space.files.recover();
    return this.#state.member;
  }

  async place(member: string, placement: Placement, signal: AbortSignal): Promise<Workspace> {
    const stays = this.#state.placement?.id === placement.id && (await this.#isIntact());
    const intact = stays || (await this.#isIntact());
    this.#wasDeleted = !stays && this.#state.placement?.id === placement.id && this.#state.ready === true;
    if (!stays) await this.save();
    // Saving has just read the files.
    const moved = stays ? undefined : await this.#moveTo(member, placement, intact ? this.space.files.tree : undefined);
    if (stays && !(await entryAt(path.join(this.space.files.dir, ".git")))) await this.#restoreGit(placement.head);
    if (this.#ground.setup) {
      const tree = moved ?? (await this.#read());
      if ((await this.space.needsSetup(tree)) && !(await this.space.hasConflictedManifest(tree))) {
        const ownWork = (await this.save()) !== undefined;
        // A member that broke the set-up must get its files, to mend it. The gates will tell it what broke.
        await this.#setUp(tree, signal).catch((error) => {
          if (!ownWork || signal.aborted) throw error;
        });
      }
    }
    return this.space.describe();
  }

  /** Gets a free space ready at the commit. */
  async warm(commit: string, signal: AbortSignal): Promise<void> {
    const held = await expand(this.#ground.store, commit);
    await this.#checkOut(held.tree);
    if (await this.space.needsSetup(held.tree)) {
      await this.space.furnish(commit, held);
      await this.#setUp(held.tree, signal);
    }
    await Promise.all([this.space.furnish(commit, held), this.space.describe()]);
    this.#spare = { tree: held.tree, head: await this.#ground.store.describe(commit) };
  }

  async capture(): Promise<Captured> {
    const { member, placement } = this.#state;
    if (!member || !placement) throw new Error(`${this.space.files.dir} has not been placed.`);
    const intact = await this.#isIntact();
    if (!intact) await this.#moveTo(member, placement);
    const rebuilt = this.#wasDeleted || !intact;
    const { store } = this.#ground;
    const [working, { submodules, tree: start }] = await Promise.all([this.#read(), this.#start()]);
    if (submodules.length === 0) return { tree: working, inSubmodules: [], rebuilt };

    const tree = await collapse(store, working, submodules);
    const edited = (await store.differences(start, working)).filter(({ after }) =>
      submodules.some(({ name }) => after.name.startsWith(`${name}/`)),
    );
    if (edited.length > 0)
      await this.#keep((await store.commit(working, [placement.head], "Save work in submodules", "internal")).commit);
    return { tree, inSubmodules: edited.map(({ path }) => path), rebuilt };
  }

  /** Saves the files, and the member's own commits and stashes. Gives the files' commit, if they differ from HEAD. */
  async save(): Promise<string | undefined> {
    const { member, placement } = this.#state;
    if (!member || !placement) return undefined;
    if (!(await this.#isIntact())) return this.#lastSaved(member, placement);
    const both = [this.capture(), this.#rescue(placement.head)] as const;
    // If one fails, the other must still end before the next method begins.
    const [{ tree }] = await Promise.all(both).finally(() => Promise.allSettled(both));
    return this.saveTree(tree);
  }

  /** Notes `tree` as the member's latest work. `made` is a commit that may hold it already. */
  async saveTree(tree: string, made?: Commit & { base: string }): Promise<string | undefined> {
    const { store } = this.#ground;
    const { member = "", placement } = this.#state;
    if (!placement) return undefined;
    const worked = tree !== (await store.treeOf(placement.head));
    if (this.#saved?.tree !== tree) {
      let commit = placement.head;
      if (made?.tree === tree && made.base === placement.head) commit = made.commit;
      else if (worked)
        ({ commit } = await store.commit(tree, [placement.head], `Save the work of ${member}`, "internal"));
      await Promise.all([worked && this.#keep(commit), store.keep(commit, latestRef(member, placement))]);
      this.#saved = { commit, tree };
    }
    return worked ? this.#saved.commit : undefined;
  }

  /** Saves the work and gives the space up. */
  async vacate(): Promise<void> {
    await this.save();
    await this.#record({});
  }

  async scrub(): Promise<void> {
    if (this.space.installed.mixed) {
      this.space.installed = { outputs: [] };
      await this.#record({});
    }
    await this.space.scrub();
    this.#spare = {};
  }

  /** `present` is the tree of the files as they are, if that is known. */
  async #moveTo(member: string, placement: Placement, present?: string): Promise<string> {
    const { store } = this.#ground;
    const saved = await store.kept(latestRef(member, placement));
    const { tree, head } = this.#spare ?? {};
    if (tree && head?.commit === placement.head && !saved && !placement.files) {
      [this.#spare, this.#saved] = [undefined, head];
      await this.space.copyFiles();
      await this.#record({ member, placement, ready: true });
      return tree;
    }
    const start = await store.describe(saved ?? placement.files ?? placement.head);
    const held = await expand(store, start.commit);
    if (this.#state.member !== member) await this.#checkOut(held.tree);
    else if (held.tree !== present) {
      await this.#record({ member, placement });
      await this.space.checkOut(held.tree);
      // The member's ignored files stay, unless the new tree no longer ignores them.
      await this.space.files.removeUntracked("but not ignored", this.space.installed.outputs);
    }
    await this.space.furnish(placement.head, held);
    await this.#record({ member, placement, ready: true });
    this.#saved = (await store.describe(placement.head)).tree === start.tree || saved ? start : undefined;
    return held.tree;
  }

  /** Brings a space that has no owner to `tree`. */
  async #checkOut(tree: string): Promise<void> {
    if (!this.#spare) await this.scrub();
    const untouched = this.#spare?.tree;
    this.#spare = undefined;
    await this.space.checkOut(tree, untouched);
  }

  async #rescue(head: string): Promise<void> {
    const { store } = this.#ground;
    for (const { name, id } of [{ name: ".", id: head }, ...(await this.#start()).submodules]) {
      for (const commit of await rescueCommits(store, path.join(this.space.files.dir, fromLatin1(name)), id))
        await this.#keep(commit);
    }
  }

  async #restoreGit(head: string): Promise<void> {
    await this.space.furnish(head, { tree: await this.#read(), submodules: [] });
  }

  async #setUp(tree: string, signal: AbortSignal): Promise<void> {
    const state = this.#state;
    this.space.installed.key = undefined;
    await this.#record({ ...state, ready: false });
    const failure = await this.space.setUp(tree, signal);
    await this.#record(state);
    if (failure) throw new Error(failure.output);
  }

  #start(): Promise<Expanded> {
    const { files, head = "" } = this.#state.placement ?? {};
    return expand(this.#ground.store, files ?? head);
  }

  async #read(): Promise<string> {
    const { files, installed } = this.space;
    return files.capture(async () => (await this.#start()).tree, installed.outputs, this.#ground.copy);
  }

  /** A folder that lost even its `.git` was deleted. That is no wish to delete every file of the project. */
  async #isIntact(): Promise<boolean> {
    const { files } = this.space;
    return this.#state.ready === true && (await files.exists()) && readdirSync(files.dir).length > 0;
  }

  async #lastSaved(member: string, placement: Placement): Promise<string | undefined> {
    const saved = await this.#ground.store.kept(latestRef(member, placement));
    return saved === placement.head ? undefined : (saved ?? placement.files);
  }

  #keep(commit: string): Promise<void> {
    return this.#ground.store.keep(commit, savedRef(this.#state.member ?? "", commit));
  }

  async #record(state: State): Promise<void> {
    this.#state = { ...state, installed: this.space.installed };
    await writeDurably(this.#stateFile, JSON.stringify(this.#state));
  }

  get #stateFile(): string {
    return path.join(this.space.root, "state.json");
  }
}

export function savedRef(member: string, commit: string): string {
  return `refs/saved/${member.replace(/[^\p{L}\p{N}_-]/gu, "_").slice(0, 60)}/${commit}`;
}

/** The ref of the member's last saved work at this placement. It outlives the workspace. */
export function latestRef(member: string, { id, head, files }: Placement): string {
  return `refs/latest/${createHash("sha256")
    .update(JSON.stringify([member, id, head, files]))
    .digest("hex")}`;
}
