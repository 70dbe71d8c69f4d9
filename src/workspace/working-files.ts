import { cp, mkdir, readdir, rm } from "node:fs/promises";
import path from "node:path";
import { refuse } from "../core/refusal.ts";
import { entryAt, parentsOf, removeTree } from "./disk.ts";
import { withinLimits } from "./excess.ts";
import { fields, fromLatin1, type Git, joinFields } from "./git.ts";
import { reapedEnvironment } from "./launch.ts";
import { pathRules, resolveLinks, rulesAllow } from "./path-rules.ts";
import { contains } from "./private-paths.ts";
import { indexInfo, type Store } from "./store.ts";

/**
 * A folder of files, tracked by the store through an index of its own. Whatever `.git` folders it holds are never
 * consulted, and no command used here looks into a nested repository.
 */
export class WorkingFiles {
  readonly dir: string;
  readonly index: string;
  readonly git: Git;
  /** The files and folders that the last capture left out, to stay within the limits on a change. */
  excess: string[] = [];
  /** The tree that the index holds, when known. */
  #tree?: string;

  constructor(store: Store, root: string) {
    this.dir = path.join(root, "work");
    this.index = path.join(root, "index");
    // A git that outlived a killed conductor would go on changing the files under the next one.
    const env = { ...reapedEnvironment(), GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: this.index };
    this.git = (args, options) =>
      store.git(args, { ...options, env }).catch(async (error) => {
        // Only one git writes this index at a time, so a lock is that of the one that has just died.
        await this.#unlock();
        throw error;
      });
  }

  get tree(): string | undefined {
    return this.#tree;
  }

  async exists(): Promise<boolean> {
    return (await entryAt(this.dir))?.isDirectory() === true;
  }

  /** After a crash: removes the lock of a git that was killed, and an index that a power cut has torn. */
  async recover(): Promise<void> {
    await this.#unlock();
    if (!(await entryAt(this.index))) return;
    const { code } = await this.git(["ls-files", "--unmerged"], { allow: [128] });
    if (code !== 0) await rm(this.index);
  }

  #unlock(): Promise<void> {
    return rm(`${this.index}.lock`, { force: true });
  }

  async wipe(): Promise<void> {
    this.#tree = undefined;
    await Promise.all([removeTree(this.dir), rm(this.index, { force: true })]);
    await mkdir(this.dir, { recursive: true });
  }

  /**
   * Makes every tracked file what it is in `tree`, and removes those that it lacks. If the files are known to be the
   * tree `untouched`, git looks only at those that differ.
   */
  async checkOut(tree: string, untouched?: string): Promise<void> {
    this.#tree = undefined;
    await this.git(["read-tree", "--reset", "-u", ...(untouched ? [untouched] : []), tree]);
    this.#tree = tree;
  }

  async removeUntracked(ignored: "and ignored" | "but not ignored", except: string[]): Promise<void> {
    await this.git(["clean", ignored === "and ignored" ? "-ffdxq" : "-ffdq", ...excluding(except)]);
  }

  /** Git never lists or cleans a `.git` inside a tracked folder. */
  async removeNestedGit(): Promise<void> {
    const tracked = new Set(fields(await this.git(["ls-files", "-z"])).flatMap(parentsOf));
    const visit = async (prefix: string): Promise<void> => {
      for (const entry of await readdir(path.join(this.dir, prefix), { withFileTypes: true })) {
        const name = prefix + entry.name;
        if (prefix && entry.name === ".git") await removeTree(path.join(this.dir, name));
        else if (entry.isDirectory() && tracked.has(name)) await visit(`${name}/`);
      }
    };
    await visit("");
  }

  /** Ignored ones included. A folder with no tracked file counts as one, and ends in a slash. */
  async untracked(except: string[]): Promise<string[]> {
    return fields(await this.git(["ls-files", "-zo", "--directory", ...excluding(except)]));
  }

  /**
   * Reads the files into a tree. Untracked paths under `unwanted` stay out, and so do changes under `frozen`. `start`
   * gives the tree that they came from.
   */
  async capture(start: () => Promise<string>, unwanted: string[], frozen: string[]): Promise<string> {
    if (!(await entryAt(this.index))) await this.git(["read-tree", await start()]);
    const flags = ["-zt", "--modified", "--others", "--exclude-standard", ...excluding([...unwanted, ...frozen])];
    let listed: string[];
    do listed = fields(await this.git(["ls-files", ...flags]), "latin1");
    while (await this.#enterRepositories(listed, start));

    const names = listed
      .map((line) => line.slice(2))
      .filter((name) => !frozen.some((folder) => contains(folder, fromLatin1(name))));
    // Where a file and a folder swapped places, adding the new one removes the old, which git would refuse to look at.
    const added = new Set(listed.filter((line) => line.startsWith("?")).map((line) => line.slice(2)));
    const folders = new Set([...added].flatMap(parentsOf));
    const all = names.filter((name) => !folders.has(name) && !parentsOf(name).some((parent) => added.has(parent)));
    const { changed, excess } = await withinLimits(this, all, added);
    this.excess = excess;
    if (changed.length > 0) {
      this.#tree = undefined;
      await this.git(["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], {
        input: joinFields(changed),
      });
    }
    this.#tree ??= (await this.git(["write-tree"])).text;
    return this.#tree;
  }

  /** Git lists a nested repository as one folder, unless the index has a file in it. The next update removes that. */
  async #enterRepositories(listed: string[], anyObject: () => Promise<string>): Promise<boolean> {
    const nested = listed.filter((line) => line.endsWith("/"));
    if (nested.length === 0) return false;
    const id = await anyObject();
    const stubs = nested.map((line) => ({ name: `${line.slice(2)}.ropeteam-stub`, mode: "100644", id }));
    await this.git(["update-index", "-z", "--index-info"], { input: indexInfo(stubs) });
    return true;
  }

  /** Tracked files that the ignore rules now cover. */
  async ignored(): Promise<string[]> {
    return fields(await this.git(["ls-files", "-zci", "--exclude-standard"]));
  }

  /**
   * Copies a file or folder in. A link on the way is replaced, never followed. A link in the source is followed, but
   * refused if it leads to a credential or into `hidden`.
   */
  async copyIn(from: string, name: string, hidden: string[]): Promise<void> {
    if (!(await entryAt(path.join(from, name)))) return;
    for (const parent of parentsOf(name)) {
      const folder = path.join(this.dir, parent);
      if ((await entryAt(folder))?.isDirectory() === false) await rm(folder);
    }
    await removeTree(path.join(this.dir, name));
    const rules = pathRules({ writable: [], readable: [from], hidden }, process.env);
    const filter = (file: string): boolean =>
      rulesAllow(rules, "read", file) ||
      refuse(
        `${file} leads to ${resolveLinks(file)}, which agents and checks may not read, so it cannot be copied for them. Remove the link, or put a file of its own there.`,
      );
    await cp(path.join(from, name), path.join(this.dir, name), { recursive: true, dereference: true, filter });
  }
}

/** An ignore pattern for exactly this path. */
export function ignorePattern(name: string): string {
  return `/${name.replace(/[\\*?[ ]/g, "\\$&")}`;
}

function excluding(names: string[]): string[] {
  return names.map((name) => `--exclude=${ignorePattern(name)}`);
}
