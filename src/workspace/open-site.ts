import { mkdir, realpath } from "node:fs/promises";
import { availableParallelism } from "node:os";
import path from "node:path";
import type { Repo } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { CheckPool } from "./check-pool.ts";
import { Exchange } from "./exchange.ts";
import { Filters } from "./filters.ts";
import { userGit } from "./git.ts";
import { readGitSettings } from "./git-settings.ts";
import { hookScripts } from "./hook-scripts.ts";
import { MemberPool } from "./member-pool.ts";
import { Merger } from "./merger.ts";
import { applyOverlay } from "./overlay.ts";
import { contains } from "./private-paths.ts";
import type { Sandbox } from "./sandbox.ts";
import type { Site } from "./site.ts";
import { takeSnapshot } from "./snapshot.ts";
import type { Ground } from "./space.ts";
import { type Commit, Store } from "./store.ts";

export interface SiteOptions {
  /** This site's own folder. The store is `store.git` in it. One process at a time may have it open. */
  dir: string;
  /** The user's repository. Absent on a worker, which fetches commits into the store itself. */
  checkout?: string;
  /** Where the `copy` files come from. Default: the checkout. */
  copyFrom?: string;
  /** On a worker: checkouts that happen to be there, which set-up and checks must not read. */
  nearby?: string[];
  repo: Repo;
  team: string;
  sandbox: Sandbox;
  /** For set-up and checks, already cleaned. */
  env: Record<string, string>;
  /** Folders that set-up and checks must not read, besides the checkout and `dir`. */
  hidden: string[];
  /** Shared by the members of all sites of the machine. */
  cacheDir: string;
  /** How many commands may run at once. Default: half the cores, and at least two. */
  slots?: number;
}

export async function openSite(options: SiteOptions): Promise<Site> {
  const { repo, team, sandbox, env, cacheDir, slots = Math.max(2, availableParallelism() >> 1) } = options;
  const copy = repo.copy.map(checkCopyPath);
  await mkdir(options.dir, { recursive: true });
  const dir = await realpath(options.dir);
  const checkout = options.checkout && (await realpath(options.checkout));
  // Signing and fetching need the user's agents, which `env` has been cleaned of.
  const gitEnv = { ...process.env, ...env };
  const store = await Store.open(
    path.join(dir, "store.git"),
    repo.base,
    await readGitSettings(dir, checkout, gitEnv),
    gitEnv,
  );
  const exchange = checkout ? new Exchange(store, checkout, gitEnv) : undefined;
  if (!(await store.objects.read(`refs/fetched/${repo.base}`))) await exchange?.fetch(repo.base);

  const checkouts = checkout ? [checkout] : (options.nearby ?? []);
  const gitFolders = checkout
    ? [(await userGit(checkout, gitEnv)(["rev-parse", "--path-format=absolute", "--git-common-dir"])).text]
    : checkouts.map((folder) => path.join(folder, ".git"));
  const ground: Ground = {
    store,
    sandbox,
    env,
    hidden: [...options.hidden, dir, ...checkouts, ...gitFolders],
    readable: checkouts.flatMap(ownFilesIn),
    ports: path.join(cacheDir, "ports"),
    downloads: path.join(cacheDir, "downloads"),
    setup: repo.setup,
    copy,
    copyFrom: options.copyFrom ?? checkout,
    hooks: hookScripts(checkout, gitEnv),
  };
  const members = await MemberPool.open(ground, path.join(dir, "members"));
  const checksDir = path.join(dir, "checks");
  // Members can write their download cache, so checks install from another.
  const checks = new CheckPool({ ...ground, downloads: path.join(checksDir, "downloads") }, checksDir, slots);
  const merger = new Merger(store, checks, checkout ? new Filters(store, userGit(checkout, gitEnv)) : undefined);
  const closing = new AbortController();
  const user = (): Exchange => exchange ?? refuse("This machine has no checkout of the repository.");

  async function start(): Promise<Commit> {
    const earlier = await store.objects.read("refs/start");
    let commit = earlier?.id ?? repo.base;
    if (repo.uncommitted && !earlier) {
      ({ commit } = await user().commitUncommitted(repo.base, copy));
      await store.keep(commit, "refs/start");
    }
    return { commit, tree: await store.treeOf(commit) };
  }

  return {
    store,
    gitFolders,
    start,
    place: (member, placement, signal) => members.place(member, placement, signal),
    warm: (commit, count) => members.warm(commit, count),
    async snapshot(request) {
      const snapshot = await members.use(request.member, (space) => takeSnapshot(store, space, request));
      if (!snapshot) throw new Error(`${request.member} has no workspace.`);
      return snapshot;
    },
    save: (member) => members.use(member, (space) => space.save()),
    release: (member) => members.release(member),
    removeWorkspaces: () => members.removeAll(),
    run: async (request, signal) => checks.run(await applyOverlay(store, request), request, signal),
    build: (tip, landings, signal) => merger.build(tip, landings, signal),
    rebase: (tip, staged, work) => merger.rebase(tip, staged, work, closing.signal),
    publish: async (from, to) => user().publish(team, from, to),
    fetch: async (revision) => user().fetch(revision),
    treeOf: (commit) => store.treeOf(commit),
    diff: async (from, to) =>
      (await store.git(["diff-tree", "-r", "-p", "-M", "--ignore-submodules=none", from, to])).stdout.toString(),
    async close() {
      closing.abort();
      await checks.close();
      await members.close().finally(() => store.close());
    },
  };
}

function checkCopyPath(name: string): string {
  const clean = path.posix.normalize(name).replace(/\/$/, "");
  if (/^(\/|\.$|\.\.(\/|$))|(^|\/)\.git(\/|$)/i.test(clean) || clean === "")
    refuse(`"${name}" cannot be listed under copy. Give a file or folder inside the repository, such as .env.`);
  return clean;
}

/** Node and Ropeteam itself, where the project installed them. */
function ownFilesIn(checkout: string): string[] {
  const own = path.resolve(import.meta.dirname, "../..");
  // When the project is Ropeteam, its source stays hidden.
  const parts =
    own === checkout ? ["bin", "dist", "node_modules", "package.json"].map((name) => path.join(own, name)) : [own];
  return [process.execPath, ...parts].filter((file) => contains(checkout, file));
}
