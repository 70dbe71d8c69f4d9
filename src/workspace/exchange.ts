import { cp, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { branchOf } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { findTeamBranch, refuseCheckedOut, resolveRevision, teamRef } from "./checkout.ts";
import { entryAt, filesUnder, ifMissing, linkFiles, writeDurably } from "./disk.ts";
import { borrowing, configured, type Git, type GitResult, userGit } from "./git.ts";
import { contains } from "./private-paths.ts";
import { type Commit, LANDED, type Store } from "./store.ts";

const OBJECT_FILE = /^([0-9a-f]{2}\/[0-9a-f]+|pack\/pack-\w+\.(pack|idx|rev|promisor))$/;
const DURABLY = configured("core.fsync=objects,reference", "core.fsyncMethod=batch");
const LOCK_WAIT_MS = 1000;
const LFS_FILE = /^\w\w\/\w\w\/[0-9a-f]{64}$/;

/** Carries commits between the user's repository and the store. */
export class Exchange {
  readonly #store: Store;
  readonly #root: string;
  readonly #git: Git;

  constructor(store: Store, root: string, env: Env) {
    this.#store = store;
    this.#root = root;
    this.#git = userGit(root, env);
  }

  async fetch(revision: string): Promise<string> {
    const commit = await resolveRevision(this.#root, revision);
    if (await this.#store.objects.read(`refs/fetched/${commit}`)) return commit;
    await this.#importObjects();
    await this.#store.keep(commit, `refs/fetched/${commit}`);
    return commit;
  }

  /** Commits the working files on `base`. The user's own git reads them, with an index and objects that are ours. */
  async commitUncommitted(base: string, except: string[]): Promise<Commit> {
    const store = this.#store;
    await this.#importObjects();
    const working = await store.withIndex(async (index) => {
      const env = { ...index, GIT_OBJECT_DIRECTORY: path.join(store.dir, "objects") };
      const flags = [
        ...DURABLY,
        ...configured("core.splitIndex=false", "core.safecrlf=false", `lfs.storage=${store.dir}/lfs`),
      ];
      await cp(await gitPath(this.#git, "index"), index.GIT_INDEX_FILE, { preserveTimestamps: true }).catch(ifMissing);
      await this.#git([...flags, "add", "--all"], { env });
      return (await this.#git([...flags, "write-tree"], { env })).text;
    });
    const secret = (await store.differences(base, working)).filter(({ path }) =>
      except.some((name) => contains(name, path)),
    );
    const tree = await store.edit(
      working,
      secret.map(({ before }) => before),
    );
    if (tree === (await store.treeOf(base))) return { commit: base, tree };
    return store.commit(tree, [base], "Include uncommitted changes", "branch");
  }

  async publish(team: string, from: string | undefined, to: string): Promise<string | undefined> {
    const [{ commit, worktree }] = await Promise.all([findTeamBranch(this.#git, team), this.#store.keep(to, LANDED)]);
    if (commit === to || (commit !== undefined && commit !== from)) return commit;
    if (worktree) refuseCheckedOut(team, worktree);
    await this.#exportObjects(commit, to);
    const update = [...DURABLY, ...configured(`core.filesRefLockTimeout=${LOCK_WAIT_MS}`), "update-ref", "--no-deref"];
    const swap = (): Promise<GitResult> =>
      this.#git([...update, "-m", "ropeteam: land", teamRef(team), to, commit ?? ""], { allow: [1, 128] });
    let result = await swap();
    if (result.code !== 0 && (await this.#removeOwnLock(team))) result = await swap();
    if (result.code === 0) return to;
    const now = (await findTeamBranch(this.#git, team)).commit;
    return now === commit ? refuse(`Git could not move the branch ${branchOf(team)}: ${result.stderr}`) : now;
  }

  /** A lock that outlasted the wait, and is empty or names a commit of ours, is from a publish that was killed. */
  async #removeOwnLock(team: string): Promise<boolean> {
    const lock = await gitPath(this.#git, `${teamRef(team)}.lock`);
    const entry = await entryAt(lock);
    if (!entry || Math.abs(Date.now() - entry.mtimeMs) < LOCK_WAIT_MS / 2) return false;
    const [commit] = await readLines(lock);
    if (commit && !(await this.#store.objects.read(commit))) return false;
    await rm(lock, { force: true });
    return true;
  }

  async #exportObjects(from: string | undefined, to: string): Promise<void> {
    const has = from ? `^${from}` : (await this.#git(["rev-parse", "--revs-only", "--not", "--branches", "HEAD"])).text;
    const args = ["pack-objects", "--revs", "--stdout", "-q", "--window=0", "--missing=allow-promisor"];
    const pack = await this.#git(args, { input: `${to}\n${has}\n`, env: borrowing(this.#store.dir) });
    await this.#git([...DURABLY, "unpack-objects", "-q"], { input: pack.stdout });
    const lfs = path.join(this.#store.dir, "lfs/objects");
    if ((await filesUnder(lfs)).length > 0) await linkMatching(lfs, await lfsFolder(this.#git), LFS_FILE);
  }

  /** Links every object of the repository and its submodules, so that no `git gc` there can take one from the team. */
  async #importObjects(): Promise<void> {
    const submodules = (await entryAt(path.join(this.#root, ".gitmodules")))
      ? (await this.#git(["submodule", "--quiet", "foreach", "--recursive", "pwd"], { allow: [1, 128] })).text
      : "";
    for (const git of [this.#git, ...lines(submodules).map((dir) => userGit(dir))]) {
      const [objects, shallow, lfs] = await Promise.all([
        gitPath(git, "objects"),
        gitPath(git, "shallow"),
        this.#store.settings.lfs && lfsFolder(git),
      ]);
      await this.#linkObjects(objects, new Set());
      await this.#addShallow(shallow);
      if (lfs) await linkMatching(lfs, path.join(this.#store.dir, "lfs/objects"), LFS_FILE);
    }
  }

  async #linkObjects(folder: string, seen: Set<string>): Promise<void> {
    if (seen.has(folder)) return;
    seen.add(folder);
    const link = (): Promise<void> => linkMatching(folder, path.join(this.#store.dir, "objects"), OBJECT_FILE);
    // A repack that ran during the first pass may have moved objects. The second finds them.
    await link().catch(ifMissing);
    await link();
    for (const other of await readLines(path.join(folder, "info/alternates")))
      await this.#linkObjects(path.resolve(folder, other), seen);
  }

  async #addShallow(file: string): Promise<void> {
    const own = path.join(this.#store.dir, "shallow");
    const commits = new Set([...(await readLines(own)), ...(await readLines(file))]);
    if (commits.size > 0) await writeDurably(own, `${[...commits].join("\n")}\n`);
  }
}

async function gitPath(git: Git, name: string): Promise<string> {
  return (await git(["rev-parse", "--path-format=absolute", "--git-path", name])).text;
}

async function lfsFolder(git: Git): Promise<string> {
  const [common, storage] = await Promise.all([
    git(["rev-parse", "--path-format=absolute", "--git-common-dir"]),
    git(["config", "--default=lfs", "lfs.storage"]),
  ]);
  return path.resolve(common.text, storage.text, "objects");
}

async function linkMatching(from: string, to: string, names: RegExp): Promise<void> {
  await linkFiles(
    from,
    to,
    (await filesUnder(from)).filter((file) => names.test(file)),
  );
}

async function readLines(file: string): Promise<string[]> {
  return lines((await readFile(file, "utf8").catch(ifMissing)) ?? "");
}

function lines(text: string): string[] {
  return text.split("\n").filter(Boolean);
}
