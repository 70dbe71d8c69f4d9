import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { readFile, rename } from "node:fs/promises";
import path from "node:path";
import { MAXIMUM } from "../core/plan.ts";
import { entryAt, filesUnder, ifMissing, removeTree } from "./disk.ts";
import { borrowing } from "./git.ts";
import { configFile } from "./git-settings.ts";
import type { Store } from "./store.ts";

export interface OwnGit {
  /** The working folder. */
  dir: string;
  head: string;
  /** An index of `head` to copy. With its file times, the first `git status` reads no file. */
  index?: string;
  /** A file of further ignore patterns. */
  excludes: string;
  /** A path that only the runtime can write, on the same disk. */
  draft: string;
}

/** Gives a folder a new, ordinary `.git`. It is made elsewhere and moved in, so that no planted link is followed. */
export async function writeOwnGit(store: Store, { dir, head, index, excludes, draft }: OwnGit): Promise<void> {
  const config = configFile(head, [
    ...store.settings.common,
    ["core.excludesFile", excludes],
    // The keys are out of a member's reach. What lands is signed by the runtime.
    ["commit.gpgsign", "false"],
    ["tag.gpgsign", "false"],
  ]);
  const files = {
    HEAD: "ref: refs/heads/work\n",
    config,
    "refs/heads/work": `${head}\n`,
    "objects/info/alternates": `${store.dir}/objects\n`,
    "info/exclude": store.settings.excludes,
  };
  const own = (name: string): string => path.join(draft, name);
  // Each of these takes less time than a trip to the thread pool, and a hand-off waits for them.
  rmSync(draft, { recursive: true, force: true });
  for (const name of ["refs/heads", "objects/info", "info"]) mkdirSync(own(name), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(own(name), text);
  if (existsSync(path.join(store.dir, "shallow"))) cpSync(path.join(store.dir, "shallow"), own("shallow"));
  // Git compares the index's own time with the files', to notice edits made within the same second.
  if (index) cpSync(index, own("index"), { preserveTimestamps: true });
  await Promise.all([
    index || store.git(["read-tree", head], { env: { GIT_INDEX_FILE: own("index") } }),
    removeTree(path.join(dir, ".git")),
  ]);
  await rename(draft, path.join(dir, ".git"));
}

/** Brings the commits and stashes made in a folder's own `.git` into the store. That `.git` is read only as data. */
export async function rescueCommits(store: Store, dir: string, head: string): Promise<string[]> {
  const own = path.join(dir, ".git");
  if (!(await entryAt(own))?.isDirectory()) return [];
  const files = await filesUnder(own);
  if (!files.some((file) => /^objects\/(?!info\/)/.test(file))) return [];

  let bytes = 0;
  for (const file of files) bytes += (await entryAt(path.join(own, file)))?.size ?? 0;
  // All of it would pass through memory.
  if (bytes > 2 * MAXIMUM.changedBytes) return [];

  const ids = new Set<string>();
  for (const file of files.filter((name) => /^(HEAD$|packed-refs$|refs\/|logs\/)/.test(name))) {
    const text = (await readFile(path.join(own, file), "latin1").catch(ifMissing)) ?? "";
    for (const id of text.match(/\b[0-9a-f]{40}([0-9a-f]{24})?\b/g) ?? []) ids.add(id);
  }
  ids.delete(head);
  const env = borrowing(own);
  const types = await store.git(["cat-file", "--batch-check"], { env, input: [...ids].join("\n"), allow: [128] });
  const commits = types.text.match(/^\w+(?= commit )/gm) ?? [];
  if (commits.length === 0) return [];

  const input = `${commits.join("\n")}\n^${head}\n`;
  const pack = await store.git(["pack-objects", "--revs", "--stdout", "-q"], { env, input, allow: [128] });
  // A damaged `.git` must not keep the working files from being saved.
  if (pack.code !== 0) return [];
  // Unpacking works out each id again, so a forged object cannot pass for another.
  await store.git(["unpack-objects", "-q"], { input: pack.stdout });
  return commits;
}
