import { createHash } from "node:crypto";
import type { Change, Snapshot } from "../core/change.ts";
import { filesRunBy } from "../core/files-run-by.ts";
import { classifyChange } from "../core/guards.ts";
import { isLockfile } from "../core/manifests.ts";
import { signalsOf } from "../core/signals.ts";
import type { MemberSpace } from "./member-space.ts";
import { addsConflictMarkers, changedLines, type FilePatch, readPatches } from "./patch.ts";
import type { SnapshotRequest } from "./site.ts";
import { ABSENT, type Commit, type Store } from "./store.ts";

const TODO = /\b(TODO|FIXME)\b/;
const ISSUE = /#\d+|\b[A-Z][A-Z\d]{1,9}-\d+|https?:\/\//;
const TODO_LENGTH = 200;
const TODOS_KEPT = 1000;
const EXCESS_NAMED = 20;

export async function takeSnapshot(store: Store, space: MemberSpace, request: SnapshotRequest): Promise<Snapshot> {
  const { base, message, keep = () => true } = request;
  const commitOf = (tree: string): Promise<Commit> => store.commit(tree, [base], message, "internal");
  const working = await space.capture();
  const { excess } = space.space.files;
  const [whole, all, run] = await Promise.all([
    commitOf(working.tree).then(async (made) => {
      await space.saveTree(working.tree, { ...made, base });
      return made;
    }),
    readPatches(store, base, working.tree),
    filesRunBy(
      request.commands,
      (file) => store.readFile(base, file),
      () => store.listFiles(base),
    ),
  ]);

  // A file that an earlier snapshot took in may be ignored by now.
  const ignored = new Set(
    all.some(({ before }) => before.mode === ABSENT) && all.some(({ path }) => /(^|\/)\.gitignore$/.test(path))
      ? await space.space.files.ignored()
      : [],
  );
  const { kept: patches = [], dropped = [] } = Object.groupBy(all, ({ path, before }) => {
    if (before.mode === ABSENT && ignored.has(path)) return "ignored";
    return keep(path) ? "kept" : "dropped";
  });
  const { commit, tree } =
    patches.length === all.length
      ? whole
      : await commitOf(
          await store.edit(
            base,
            patches.map(({ after }) => after),
          ),
        );

  const changes = await Promise.all(patches.map((patch) => describeChange(store, patch, run)));
  return {
    commit,
    tree,
    patch: createHash("sha256")
      .update(patches.map(({ fingerprint }) => fingerprint).join())
      .digest("hex"),
    changes,
    dropped: [...dropped.map(({ path }) => path), ...working.inSubmodules],
    ...(excess.length > 0 && { excess: excess.slice(0, EXCESS_NAMED) }),
    ...(working.rebuilt && { rebuilt: true }),
    markers: patches.filter(addsConflictMarkers).map(({ path }) => path),
    todos: patches
      .filter(({ path }) => !isLockfile(path))
      .values()
      .flatMap(orphanTodos)
      .take(TODOS_KEPT)
      .toArray(),
    signals: signalsOf(
      changes.map((change, n) => ({
        ...change,
        // Only one file's lines are in memory at a time.
        get lines() {
          return patches[n] ? changedLines(patches[n], "+-") : [];
        },
      })),
    ),
  };
}

async function describeChange(store: Store, { path, before, after }: FilePatch, run: Set<string>): Promise<Change> {
  const kind = before.mode === ABSENT ? "added" : after.mode === ABSENT ? "deleted" : "edited";
  const read = async (side: "before" | "after"): Promise<string> => {
    const { mode, id } = side === "before" ? before : after;
    return mode === ABSENT ? "" : ((await store.objects.read(id))?.data.toString() ?? "");
  };
  return { path, kind, content: `${after.mode} ${after.id}`, ...(await classifyChange(path, kind, run, read)) };
}

function orphanTodos(patch: FilePatch): string[] {
  const todos = (lines: string[]): string[] =>
    lines.filter((line) => TODO.test(line) && !ISSUE.test(line)).map((line) => line.trim());
  const moved = new Set(todos(changedLines(patch, "-")));
  return todos(changedLines(patch, "+"))
    .filter((line) => !moved.has(line))
    .map((line) => `${patch.path}: ${line.slice(0, TODO_LENGTH)}`);
}
