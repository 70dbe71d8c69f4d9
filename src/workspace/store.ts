import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { MAXIMUM } from "../core/plan.ts";
import type { Env } from "../env.ts";
import { entryAt, removeTree, writeDurably } from "./disk.ts";
import { fields, fromLatin1, type Git, gitEnvironment, gitThrough, joinFields } from "./git.ts";
import { configEnvironment, configFile, type GitSettings } from "./git-settings.ts";
import { ObjectReader } from "./object-reader.ts";
import { Standby } from "./standby.ts";

/** A path in a tree. Mode `000000` means that it is absent. */
export interface Entry {
  /** The path's bytes, as latin1. */
  name: string;
  mode: string;
  id: string;
}

export interface Difference {
  path: string;
  before: Entry;
  after: Entry;
}

export interface Commit {
  commit: string;
  tree: string;
}

export const ABSENT = "000000";
export const GITLINK = "160000";

/** The store's own copy of the team branch, for when the user's repository is lost. */
export const LANDED = "refs/heads/landed";

/** Flags that make `diff-tree` list every path, whatever the tree's own `.gitmodules` says. */
export const EVERY_PATH = ["-r", "--no-renames", "--ignore-submodules=none"];

/** A team's bare repository. Only the runtime writes to it, and it is never collected. */
export class Store {
  readonly dir: string;
  readonly settings: GitSettings;
  readonly git: Git;
  readonly objects: ObjectReader;
  readonly #standby: Standby;

  private constructor(dir: string, settings: GitSettings, userEnv: Env) {
    const env = {
      ...gitEnvironment(userEnv),
      ...configEnvironment([
        ...settings.common,
        ...settings.private,
        ["core.hooksPath", "/dev/null"],
        ["core.excludesFile", "/dev/null"],
        ["core.fsync", "objects,reference"],
        ["core.fsyncMethod", "batch"],
        ["core.quotePath", "false"],
        ["core.safecrlf", "false"],
        ["core.bigFileThreshold", `${MAXIMUM.fileBytes}`],
        // Outranks a `.lfsconfig` in the tree, which could name any server.
        ["lfs.url", pathToFileURL(dir).href],
      ]),
      GIT_DIR: dir,
    };
    this.dir = dir;
    this.settings = settings;
    this.#standby = new Standby(env);
    this.git = gitThrough(this.#standby.start, dir);
    this.objects = new ObjectReader(this.#standby.start, dir);
  }

  /** Makes the store, or finishes making it. `sample` is any object id of the repository. */
  static async open(dir: string, sample: string, settings: GitSettings, env: Env): Promise<Store> {
    await removeTree(path.join(dir, "scratch"));
    await Promise.all([
      ...["objects/pack", "refs/heads", "lfs/objects", "scratch"].map((name) =>
        mkdir(path.join(dir, name), { recursive: true }),
      ),
      writeDurably(path.join(dir, "HEAD"), "ref: refs/heads/none\n"),
      writeDurably(path.join(dir, "config"), configFile(sample, [["core.bare", "true"]])),
      writeDurably(path.join(dir, "info/exclude"), settings.excludes),
    ]);
    return new Store(dir, settings, env);
  }

  /** Ends the processes that wait for work. */
  async close(): Promise<void> {
    await Promise.all([this.objects.close(), this.#standby.close()]);
  }

  async describe(revision: string): Promise<Commit & { parents: string[]; message: string }> {
    const object = await this.objects.read(`${revision}^{commit}`);
    if (!object) throw new Error(`The commit ${revision} is not in ${this.dir}.`);
    const text = object.data.toString();
    const end = text.indexOf("\n\n");
    const [tree = "", ...parents] = text.slice(0, end).match(/(?<=^(tree|parent) )\w+/gm) ?? [];
    return { commit: object.id, tree, parents, message: text.slice(end + 2) };
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.describe(commit)).tree;
  }

  async readFile(tree: string, file: string): Promise<string | undefined> {
    // Git takes these for paths from the current folder, and stops.
    if (/^\.\.?\//.test(file)) return undefined;
    const object = await this.objects.read(`${tree}:${file}`);
    return object?.type === "blob" ? object.data.toString() : undefined;
  }

  async listFiles(tree: string): Promise<string[]> {
    return fields(await this.git(["ls-tree", "-rz", "--name-only", tree]));
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (
      older === newer || (await this.git(["merge-base", "--is-ancestor", older, newer], { allow: [1] })).code === 0
    );
  }

  /** The commit is on disk and under a ref when this returns. Only one for the team branch is worth a signature. */
  async commit(tree: string, parents: string[], message: string, use: "branch" | "internal"): Promise<Commit> {
    const sign = use === "branch" && this.settings.sign ? ["-S"] : [];
    const args = ["commit-tree", ...sign, ...parents.flatMap((parent) => ["-p", parent]), tree];
    const { text: commit } = await this.git(args, { input: commitMessage(message) });
    await this.keep(commit);
    return { commit, tree };
  }

  keep(commit: string, ref = `refs/kept/${commit}`): Promise<void> {
    return writeDurably(path.join(this.dir, ref), `${commit}\n`);
  }

  /** The commit that `keep` last put under the ref. */
  async kept(ref: string): Promise<string | undefined> {
    const file = path.join(this.dir, ref);
    return (await entryAt(file)) && (await readFile(file, "utf8")).trim();
  }

  async differences(from: string, to: string): Promise<Difference[]> {
    if (from === to) return [];
    return parseDifferences(fields(await this.git(["diff-tree", "-z", ...EVERY_PATH, from, to]), "latin1"));
  }

  /** Gives `tree` with these entries put in or taken out. */
  async edit(tree: string, entries: Entry[]): Promise<string> {
    if (entries.length === 0) return tree;
    return this.withIndex(async (env) => {
      await this.git(["read-tree", tree], { env });
      await this.git(["update-index", "-z", "--index-info"], { env, input: indexInfo(entries) });
      return (await this.git(["write-tree"], { env })).text;
    });
  }

  /** Gives `tree` with these texts as files. A file that was executable stays so. */
  async write(tree: string, files: Record<string, string>): Promise<string> {
    const entries: Entry[] = [];
    for (const [file, input] of Object.entries(files)) {
      const [blob, listed] = await Promise.all([
        this.git(["hash-object", "-w", "--stdin"], { input }),
        this.git(["--literal-pathspecs", "ls-tree", tree, "--", file]),
      ]);
      const mode = listed.text.startsWith("100755") ? "100755" : "100644";
      entries.push({ name: Buffer.from(path.posix.normalize(file)).toString("latin1"), mode, id: blob.text });
    }
    return this.edit(tree, entries);
  }

  async withIndex<T>(use: (env: { GIT_INDEX_FILE: string }) => Promise<T>): Promise<T> {
    const file = path.join(this.dir, "scratch", randomUUID());
    return use({ GIT_INDEX_FILE: file }).finally(() => rm(file, { force: true }));
  }
}

/** The message as a commit holds it. */
export function commitMessage(text: string): string {
  return `${text.replaceAll("\0", "").trim()}\n`;
}

export function indexInfo(entries: Entry[]): Buffer {
  return joinFields(entries.map(({ mode, id, name }) => `${mode} ${id}\t${name}`));
}

/** Reads the fields of `diff-tree -z --raw`. */
export function parseDifferences(raw: string[]): Difference[] {
  return Array.from({ length: raw.length / 2 }, (_, n) => {
    const [oldMode = "", mode = "", oldId = "", id = ""] = raw[2 * n]?.slice(1).split(" ") ?? [];
    const name = raw[2 * n + 1] ?? "";
    return { path: fromLatin1(name), before: { name, mode: oldMode, id: oldId }, after: { name, mode, id } };
  });
}
