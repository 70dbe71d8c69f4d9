// One process conducts a team at a time. The lock is SQLite's file lock, which the system frees when its holder dies.
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { TeamFolder } from "./folders.ts";

const SQLITE_BUSY = 5;

function attempt({ dir }: Pick<TeamFolder, "dir">, statement: string, timeout: number): DatabaseSync | undefined {
  const db = new DatabaseSync(path.join(dir, "lock"), { timeout });
  try {
    db.exec(statement);
    return db;
  } catch (error) {
    db.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}

/** Gives the function that unlocks, or nothing if another holds the lock. It outwaits those who only look. */
export function lockTeam(folder: Pick<TeamFolder, "dir">): (() => void) | undefined {
  // With the rollback journal in memory it writes nothing, and so works on a full disk.
  const db = attempt(folder, "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE", 200);
  return db && (() => db.close());
}

export function isLocked(folder: Pick<TeamFolder, "dir">): boolean {
  const db = attempt(folder, "SELECT 1 FROM sqlite_schema", 0);
  db?.close();
  return !db;
}
