import path from "node:path";
import { isManifest, mergeDependencies, relockCommand } from "../core/manifests.ts";
import type { CheckPool } from "./check-pool.ts";
import type { Filters } from "./filters.ts";
import { fields } from "./git.ts";
import type { Built, Landing, Site } from "./site.ts";
import { type Commit, commitMessage, type Store } from "./store.ts";

interface Merged {
  /** With markers, where there are conflicts. */
  tree: string;
  conflicts: string[];
}

const RELOCK_TIMEOUT_MS = 10 * 60_000;

/** Merges in the store, with no checkout unless a lockfile has to be made again. */
export class Merger {
  readonly #store: Store;
  readonly #checks: CheckPool;
  readonly #filters?: Filters;

  constructor(store: Store, checks: CheckPool, filters?: Filters) {
    this.#filters = filters;
    this.#store = store;
    this.#checks = checks;
  }

  async build(tip: string, landings: Landing[], signal: AbortSignal): Promise<Built[]> {
    const results: Built[] = [];
    let current: Commit = { commit: tip, tree: await this.#store.treeOf(tip) };
    for (const landing of landings) {
      signal.throwIfAborted();
      const built = await this.#land(current, landing, signal);
      if ("commit" in built) current = built;
      results.push(built);
    }
    return results;
  }

  /** A staged commit that conflicts goes into `files` and not `head`, so that its markers count as the member's. */
  async rebase(
    tip: string,
    staged: string[],
    work: string | undefined,
    signal: AbortSignal,
  ): ReturnType<Site["rebase"]> {
    const store = this.#store;
    const commitOf = async (tree: string, parents: string[]): Promise<string> =>
      (await store.commit(tree, parents, "Merge earlier work", "internal")).commit;
    let head = tip;
    const rest: string[] = [];
    for (const commit of staged) {
      const { tree, conflicts } = await this.#merge(head, commit, signal);
      if (conflicts.length > 0) rest.push(commit);
      else if ((await store.describe(commit)).parents.includes(head)) head = commit;
      else if (tree !== (await store.treeOf(head))) head = await commitOf(tree, [head, commit]);
    }
    // Work that was built on a staged commit holds it already, and may have settled its conflict.
    const held = await Promise.all(rest.map((commit) => work !== undefined && store.isAncestor(commit, work)));
    let files: string | undefined;
    const conflicts = new Set<string>();
    for (const commit of [...rest.filter((_, n) => !held[n]), ...(work ? [work] : [])]) {
      const merged = await this.#merge(files ?? head, commit, signal);
      for (const file of merged.conflicts) conflicts.add(file);
      files = await commitOf(merged.tree, [files ?? head]);
    }
    return { head, files, conflicts: [...conflicts] };
  }

  async #land(tip: Commit, { commit, message, merges, amend }: Landing, signal: AbortSignal): Promise<Built> {
    const store = this.#store;
    const [own, known] = await Promise.all([
      commit ? store.describe(commit) : undefined,
      merges && store.isAncestor(merges, tip.commit),
    ]);
    const outside = known ? undefined : merges;
    const source = commit ?? outside;
    let merged = source ? await this.#merge(tip.commit, source, signal) : { tree: tip.tree, conflicts: [] };
    if (outside && source !== outside && merged.tree === tip.tree && merged.conflicts.length === 0) {
      // Work that changes nothing chose our side of each conflict. The rest of the outside commit still comes in.
      const { tree, conflicts } = await this.#merge(tip.commit, outside, signal);
      merged = { tree: await this.#take(tree, tip.commit, conflicts), conflicts: [] };
    }
    if (merged.conflicts.length > 0) return { conflicts: merged.conflicts };

    const written = await store.write(merged.tree, (await amend?.((file) => store.readFile(merged.tree, file))) ?? {});
    const tree = (await this.#filters?.clean(tip.tree, written, outside)) ?? written;
    if (outside) {
      if (!(await store.isAncestor(tip.commit, outside)))
        return store.commit(tree, [tip.commit, outside], message, "branch");
      return tree === (await store.treeOf(outside))
        ? { commit: outside, tree }
        : store.commit(tree, [outside], message, "branch");
    }
    if (tree === tip.tree) return tip;
    const fits = own?.tree === tree && own.parents.join() === tip.commit && own.message === commitMessage(message);
    return fits && !store.settings.sign
      ? { commit: own.commit, tree }
      : store.commit(tree, [tip.commit], message, "branch");
  }

  async #merge(ours: string, theirs: string, signal: AbortSignal): Promise<Merged> {
    const { tree: direct, parents } = await this.#store.describe(theirs);
    if (parents.includes(ours)) return { tree: direct, conflicts: [] };
    const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
    const result = await this.#store.git(args, { allow: [1] });
    const [tree, ...conflicts] = fields(result);
    if (!tree) throw new Error(`git merge-tree failed: ${result.stderr}`);
    if (result.code === 0) return { tree, conflicts: [] };
    // Some conflicts, such as a folder renamed in two ways, belong to no one file.
    if (conflicts.length === 0) return { tree, conflicts: ["."] };
    return this.#relock(await this.#mergeManifests({ tree, conflicts }, ours, theirs), ours, theirs, signal);
  }

  /** Gives `tree` with these files as `source` has them. */
  async #take(tree: string, source: string, files: string[]): Promise<string> {
    const wanted = new Set(files);
    const differing = (await this.#store.differences(tree, source)).filter(({ path }) => wanted.has(path));
    return this.#store.edit(
      tree,
      differing.map(({ after }) => after),
    );
  }

  async #base(ours: string, theirs: string): Promise<string> {
    return (await this.#store.git(["merge-base", ours, theirs])).text;
  }

  /** Two tasks that each add a dependency often edit neighbouring lines, and mean no conflict. */
  async #mergeManifests(merged: Merged, ours: string, theirs: string): Promise<Merged> {
    const store = this.#store;
    const manifests = merged.conflicts.filter((file) => path.basename(file) === "package.json");
    if (manifests.length === 0) return merged;
    const base = await this.#base(ours, theirs);
    const files: Record<string, string> = {};
    for (const file of manifests) {
      const [was = "", mine = "", other = ""] = await Promise.all(
        [base, ours, theirs].map((commit) => store.readFile(commit, file)),
      );
      const text = mergeDependencies(was, mine, other);
      if (text) files[file] = text;
    }
    return {
      tree: await store.write(merged.tree, files),
      conflicts: merged.conflicts.filter((file) => !Object.hasOwn(files, file)),
    };
  }

  /** When only lockfiles conflict, takes ours and lets the package manager bring them up to the merged manifests. */
  async #relock(merged: Merged, ours: string, theirs: string, signal: AbortSignal): Promise<Merged> {
    const store = this.#store;
    const commands = merged.conflicts.flatMap((file) => relockCommand(file) ?? []);
    if (commands.length === 0 || commands.length < merged.conflicts.length) return merged;
    // An update made in the lockfile alone would be undone without a word.
    if (!(await store.differences(await this.#base(ours, theirs), theirs)).some(({ path }) => isManifest(path)))
      return merged;
    const start = await store.commit(
      await this.#take(merged.tree, ours, merged.conflicts),
      [ours],
      "Merge all but the lockfiles",
      "internal",
    );
    const result = await this.#checks.transform(start.commit, commands, RELOCK_TIMEOUT_MS, signal);
    return result ? { tree: await this.#take(start.tree, result, merged.conflicts), conflicts: [] } : merged;
  }
}
