import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, fsync, lstatSync, mkdirSync, openSync, renameSync, type Stats, writeFileSync } from "node:fs";
import { constants, copyFile, link, mkdir, readdir, rename, rm, statfs } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

/** For `catch`: a file that is not there gives undefined. */
export function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
}

/** Describes the entry itself, not what a link points to. */
export async function entryAt(file: string): Promise<Stats | undefined> {
  try {
    // It takes less time than a trip to the thread pool.
    return lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    return ifMissing(error as NodeJS.ErrnoException);
  }
}

/** After a crash the file is old or new, never partly written. Git ignores the leftover, as it ends in `.lock`. */
export async function writeDurably(file: string, text: string): Promise<void> {
  const draft = `${file}.${randomUUID()}.lock`;
  // Only the waits for the disk are worth a trip to the thread pool.
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(draft, text);
  await flush(draft);
  renameSync(draft, file);
  await flush(path.dirname(file));
}

async function flush(entry: string): Promise<void> {
  const descriptor = openSync(entry, "r");
  await promisify(fsync)(descriptor).finally(() => closeSync(descriptor));
}

/** Also removes folders that a program made read-only. */
export async function removeTree(dir: string): Promise<void> {
  const remove = (): Promise<void> => rm(dir, { recursive: true, force: true });
  await remove().catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", dir]).then(remove, remove));
}

/** The regular files under `dir`, relative to it. Links are not followed. */
export async function filesUnder(dir: string): Promise<string[]> {
  const entries = (await readdir(dir, { withFileTypes: true }).catch(ifMissing)) ?? [];
  const lists = await Promise.all(
    entries.map(async (entry) => {
      if (!entry.isDirectory()) return entry.isFile() ? [entry.name] : [];
      return (await filesUnder(path.join(dir, entry.name))).map((file) => `${entry.name}/${file}`);
    }),
  );
  return lists.flat();
}

/** Shares files that never change, or copies them where the disk cannot. Those already there are left alone. */
export async function linkFiles(from: string, to: string, files: string[]): Promise<void> {
  const present = new Set(await filesUnder(to));
  const missing = files.filter((file) => !present.has(file));
  const folders = new Set(missing.map((file) => path.dirname(path.join(to, file))));
  await Promise.all([...folders].map((folder) => mkdir(folder, { recursive: true })));
  await Promise.all(
    missing.map(async (file) => {
      const [source, target] = [path.join(from, file), path.join(to, file)];
      await link(source, target).catch(async () => {
        const draft = path.join(path.dirname(target), `tmp_${randomUUID()}`);
        await copyFile(source, draft, constants.COPYFILE_FICLONE);
        await rename(draft, target);
      });
    }),
  );
}

export async function freeBytes(dir: string): Promise<number> {
  const { bavail, bsize } = await statfs(dir);
  return bavail * bsize;
}

/** Whether an error or a program's output speaks of a full disk. */
export function saysDiskIsFull(text: string): boolean {
  return /\b(ENOSPC|EDQUOT)\b|no space left on device|disk quota exceeded|out of diskspace/i.test(text);
}

/** Of a relative path, outermost first. */
export function parentsOf(name: string): string[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}
