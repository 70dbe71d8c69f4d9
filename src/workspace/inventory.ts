import { readdir } from "node:fs/promises";
import path from "node:path";
import { entryAt, removeTree } from "./disk.ts";

/** A stamp for each path, which any change to that entry alters. */
export type Inventory = Map<string, string>;

/** Tools rewrite these whenever they run, and make them again when they are gone. */
const BOOKKEEPING = /\/tools\/(cargo\/\.[\w-]+|go-build\/trim\.txt|(run|pnpm-state)\/.+|uv\/(.+\/)?\.lock)$/;

export async function takeInventory(roots: string[]): Promise<Inventory> {
  const inventory: Inventory = new Map();
  await walk(roots, (file, stamp) => !BOOKKEEPING.test(file) && Boolean(inventory.set(file, stamp)));
  return inventory;
}

/** Removes what was added since. False if anything else changed. */
export async function restoreInventory(roots: string[], inventory: Inventory): Promise<boolean> {
  const added: string[] = [];
  let intact = 0;
  await walk(roots, (file, stamp) => {
    if (!inventory.has(file)) added.push(file);
    else if (inventory.get(file) === stamp) intact++;
    return inventory.has(file);
  });
  await Promise.all(added.map(removeTree));
  return intact === inventory.size;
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
