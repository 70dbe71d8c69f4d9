import { isManifest, withCheckSettings } from "../core/manifests.ts";
import type { RunRequest } from "./site.ts";
import type { Entry, Store } from "./store.ts";

/** Gives the commit that a command is to run on. */
export async function applyOverlay(
  store: Store,
  { commit, overlay = {}, keepDependencies }: RunRequest,
): Promise<string> {
  const entries: Entry[] = [];
  const manifests: Record<string, string> = {};
  for (const source of new Set(Object.values(overlay))) {
    for (const { path, after } of await store.differences(commit, source)) {
      if (overlay[path] !== source) continue;
      const [now, earlier] =
        keepDependencies && isManifest(path)
          ? await Promise.all([commit, source].map((from) => store.readFile(from, path)))
          : [];
      const mixed = now === undefined || earlier === undefined ? undefined : withCheckSettings(path, now, earlier);
      if (mixed === undefined) entries.push(after);
      else manifests[path] = mixed;
    }
  }
  const tree = await store.write(await store.edit(commit, entries), manifests);
  return tree === commit
    ? commit
    : (await store.commit(tree, [commit], "Try other versions of some files", "internal")).commit;
}
