// The conductor's side of all that travels as files: commits, LFS files and skills.
import { createReadStream } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import type { Readable } from "node:stream";
import { MAXIMUM } from "../core/plan.ts";
import { entryAt, filesUnder, ifMissing } from "../workspace/disk.ts";
import type { Store } from "../workspace/store.ts";
import { expand } from "../workspace/submodules.ts";
import type { Bytes } from "./connection.ts";
import { keepLargeFile, largeFile, pack, unpack } from "./packs.ts";
import type { SkillFile, ToConductor, Transfer } from "./protocol.ts";

export async function carry(store: Store, transfer: Transfer, request: Readable): Promise<Bytes | undefined> {
  // The stream must outlive its body, to take the answer.
  const body = request.iterator({ destroyOnReturn: false });
  switch (transfer.kind) {
    case "get-commits": {
      const commits = await withSubmodules(store, transfer.commits);
      // Submodules are looked up in the newest commit alone: a few objects may be sent twice.
      const has = [...transfer.has, ...(await withSubmodules(store, transfer.has.slice(-1)))];
      return pack(store, commits, has);
    }
    case "get-large-file":
      return createReadStream(largeFile(store, transfer.id));
    case "put-commit":
      return void (await unpack(store, body, [transfer.commit], "change"));
    case "put-large-file":
      return void (await keepLargeFile(store, transfer.id, body));
  }
}

async function withSubmodules(store: Store, commits: string[]): Promise<string[]> {
  const expanded = await Promise.all(commits.map((commit) => expand(store, commit)));
  return [...commits, ...expanded.flatMap(({ submodules }) => submodules.map(({ id }) => id))];
}

export async function usesLfs(store: Store): Promise<boolean> {
  return store.settings.lfs && (await readdir(path.join(store.dir, "lfs/objects"))).length > 0;
}

export async function extrasOf(store: Store, commits: string[]): ReturnType<ToConductor["extras"]> {
  const largeFiles = new Set<string>();
  for (const commit of (await usesLfs(store)) ? await withSubmodules(store, commits) : []) {
    const { text } = await store.git(["lfs", "ls-files", "--long", commit]);
    for (const id of text.match(/^[0-9a-f]{64}/gm) ?? []) if (await entryAt(largeFile(store, id))) largeFiles.add(id);
  }
  const shallow = (await readFile(path.join(store.dir, "shallow"), "utf8").catch(ifMissing)) ?? "";
  return { shallow, largeFiles: [...largeFiles] };
}

/** Links, and files past the size limit, are left out. */
export async function skillFiles(folder: string): Promise<SkillFile[]> {
  const files: SkillFile[] = [];
  for (const name of await filesUnder(folder)) {
    const file = path.join(folder, name);
    const { mode, size } = await stat(file);
    if (size <= MAXIMUM.fileBytes && !name.startsWith(".git/"))
      files.push({ name, mode: mode | 0o600, base64: await readFile(file, "base64") });
  }
  return files;
}
