import { readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { entryAt, removeTree } from "./disk.ts";

export interface Inventory {
  /** For each path, a stamp that any change to that entry alters. */
  stamps: Map<string, string>;
  /** Files that are written back, whatever was done to them. */
  copies: Map<string, Buffer>;
}

/** Tools rewrite these whenever they run, and make them again when they are gone. */
const BOOKKEEPING = /\/tools\/(cargo\/\.[\w-]+|go-build\/trim\.txt|(run|pnpm-state)\/.+|uv\/(.+\/)?\.lock)$/;
/** pnpm rewrites this when it runs a script, and installs again without it. */
const COPIED = /\/node_modules\/\.pnpm-workspace-state[\w-]*\.json$/;

export async function takeInventory(roots: string[]): Promise<Inventory> {
  const stamps = new Map<string, string>();
  await walk(roots, (file, stamp) => !BOOKKEEPING.test(file) && Boolean(stamps.set(file, stamp)));
  const copies = new Map<string, Buffer>();
  for (const file of stamps.keys()) {
    if (!COPIED.test(file) || !(await entryAt(file))?.isFile()) continue;
    copies.set(file, await readFile(file));
    stamps.delete(file);
  }
  return { stamps, copies };
}

/** Removes what was added since. False if anything else changed. */
export async function restoreInventory(roots: string[], { stamps, copies }: Inventory): Promise<boolean> {
  const added: string[] = [];
  let intact = 0;
  await walk(roots, (file, stamp) => {
    if (!stamps.has(file)) added.push(file);
    else if (stamps.get(file) === stamp) intact++;
    return stamps.has(file);
  });
  await Promise.all(added.map(removeTree));
  if (intact !== stamps.size) return false;
  for (const [file, bytes] of copies) await writeFile(file, bytes, { flag: "wx" });
  return true;
}

/** `visit` says whether to go into a folder. */
async function walk(files: string[], visit: (file: string, stamp: string) => boolean): Promise<void> {
  await Promise.all(
    files.map(async (file) => {
      const entry = await entryAt(file);
      if (!entry) return;
      // No program can set the change time, but it also moves when a package manager links the file elsewhere.
      const time = entry.nlink > 1 ? entry.mtimeMs : entry.ctimeMs;
      const stamp = entry.isDirectory() ? `${entry.mode}` : `${entry.mode} ${entry.ino} ${entry.size} ${time}`;
      if (visit(file, stamp) && entry.isDirectory())
        await walk(
          (await readdir(file)).map((name) => path.join(file, name)),
          visit,
        );
    }),
  );
}
