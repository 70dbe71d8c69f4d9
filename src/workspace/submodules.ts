import { fields } from "./git.ts";
import { type Entry, GITLINK, type Store } from "./store.ts";

/** A commit as a workspace holds it: with the files of its submodules in their place. */
export interface Expanded {
  tree: string;
  /** The submodules that were filled in, outer ones first. */
  submodules: Entry[];
}

/** A submodule that the user has not initialised stays an empty folder. */
export async function expand(store: Store, commit: string): Promise<Expanded> {
  const tree = await store.treeOf(commit);
  if (!(await store.objects.read(`${tree}:.gitmodules`))) return { tree, submodules: [] };
  const submodules: Entry[] = [];
  const files: Entry[][] = [];
  for (const link of await listTree(store, tree)) {
    if (link.mode !== GITLINK || !(await store.objects.read(link.id))) continue;
    const inner = await expand(store, link.id);
    const within = (entry: Entry): Entry => ({ ...entry, name: `${link.name}/${entry.name}` });
    submodules.push(link, ...inner.submodules.map(within));
    files.push((await listTree(store, inner.tree)).map(within));
  }
  return { tree: await store.edit(tree, files.flat()), submodules };
}

/** Turns the files of submodules back into links to their commits. */
export function collapse(store: Store, tree: string, submodules: Entry[]): Promise<string> {
  return store.edit(tree, submodules.toReversed());
}

async function listTree(store: Store, tree: string): Promise<Entry[]> {
  return fields(await store.git(["ls-tree", "-rz", tree]), "latin1").map((line) => {
    const [mode = "", , id = ""] = line.split(/[ \t]/, 3);
    return { name: line.slice(line.indexOf("\t") + 1), mode, id };
  });
}
