import path from "node:path";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { configured, fields, type Git, joinFields } from "./git.ts";
import type { Difference, Entry, Store } from "./store.ts";

/** Git skips a filter that is not set up. With one of these, that would publish a secret. */
const ENCRYPTING = "crypt|sops|agebox|git-age|secret|vault";

/** Puts what lands through the user's clean filters, such as git-crypt, as their own `git add` would. */
export class Filters {
  readonly #store: Store;
  readonly #git: Git;
  #used?: boolean;

  /** `git` runs in the user's repository, whose config and attributes no member can write. */
  constructor(store: Store, git: Git) {
    this.#store = store;
    this.#git = git;
  }

  /** Gives `tree` with its changes since `base` cleaned. The files of the user's commit `outside` already are. */
  async clean(base: string, tree: string, outside?: string): Promise<string> {
    if (!(await this.#areUsed())) return tree;
    const store = this.#store;
    const changes = await store.differences(base, tree);
    const own = outside && new Set((await store.differences(outside, tree)).map(({ after }) => after.name));
    const [users, landing] = await Promise.all([
      this.#filtersOf(changes, this.#git, []),
      store.withIndex(async (env) => {
        await store.git(["read-tree", tree], { env });
        return this.#filtersOf(changes, store.git, ["--cached"], env);
      }),
    ]);
    // A file that only moved must not be encrypted twice.
    const done = new Set(changes.flatMap(({ before }) => (users.has(before.name) ? before.id : [])));
    const cleaned: Entry[] = [];
    for (const { path: file, after } of changes) {
      const filter = users.get(after.name) ?? landing.get(after.name);
      if (!filter || !after.mode.startsWith("100") || done.has(after.id) || (own && !own.has(after.name))) continue;
      if (!users.has(after.name) || !store.settings.filters.includes(filter)) {
        refuse(
          `${file} must go through the git filter "${filter}" before it lands, and your checkout does not apply that ` +
            "filter to it. Unlock the repository, or name the file in .git/info/attributes, or skip the task.",
        );
      }
      const flags = configured(`filter.${filter}.required=true`, "core.safecrlf=false", "core.fsync=objects");
      const { text: id } = await this.#git([...flags, "hash-object", "-w", "--stdin", `--path=${file}`], {
        input: (await store.objects.read(after.id))?.data,
        env: { GIT_OBJECT_DIRECTORY: path.join(store.dir, "objects") },
      });
      cleaned.push({ ...after, id });
    }
    return store.edit(tree, cleaned);
  }

  async #areUsed(): Promise<boolean> {
    const search = ["grep", "-qiE", `filter=[^ ]*(${ENCRYPTING})`, "--", ":(glob)**/.gitattributes"];
    this.#used ??= this.#store.settings.filters.length > 0 || (await this.#git(search, { allow: [1] })).code === 0;
    return this.#used;
  }

  /** The filter of each path that has one which matters. */
  async #filtersOf(changes: Difference[], git: Git, flags: string[], env?: Env): Promise<Map<string, string>> {
    const input = joinFields(changes.map(({ after }) => after.name));
    const listed = fields(await git(["check-attr", "-z", "--stdin", ...flags, "filter"], { input, env }), "latin1");
    const matters = (filter: string): boolean =>
      this.#store.settings.filters.includes(filter) || new RegExp(ENCRYPTING, "i").test(filter);
    const all = changes.map(({ after }, n): [string, string] => [after.name, listed[3 * n + 2] ?? ""]);
    return new Map(all.filter(([, filter]) => matters(filter)));
  }
}
