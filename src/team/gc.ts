import { execFile } from "node:child_process";
import path from "node:path";
import type { Env } from "../env.ts";
import { entryAt, removeTree } from "../workspace/disk.ts";
import {
  allFolders,
  cacheFolder,
  foldersIn,
  isTeam,
  siteDirs,
  stateHome,
  type TeamFolder,
  whyStranded,
} from "./folders.ts";
import { isLocked, lockTeam } from "./lock.ts";
import { withSite } from "./machine.ts";
import { readState } from "./read.ts";

export interface Collected {
  freedBytes: number;
  /** What was left alone, and why. */
  notes: string[];
}

/** `verify` takes no lock, so only its age tells that one of its copies was abandoned. */
const ABANDONED_MS = 24 * 3_600_000;

/** Removes, in every project, what can be made again. Journals, stores and transcripts stay. */
export async function collectGarbage(env: Env): Promise<Collected> {
  const home = stateHome(env);
  const before = await bytesIn(home);
  const notes: string[] = [];
  /** Gives the folders that it could work on. One team's trouble does not stop the others. */
  async function atRest(folders: TeamFolder[], work: (folder: TeamFolder) => Promise<void>): Promise<TeamFolder[]> {
    const done: TeamFolder[] = [];
    for (const folder of folders) {
      const name = path.basename(folder.dir);
      try {
        const unlock = lockTeam(folder);
        if (!unlock) throw new Error("It is running.");
        await work(folder).finally(unlock);
        done.push(folder);
      } catch (error) {
        notes.push(`Team ${name} keeps its workspaces. ${(error as Error).message}`);
      }
    }
    return done;
  }

  // First what needs no write, so that a full disk has room for the saves that follow.
  const all = allFolders(home);
  const resting = await atRest(all, removeCopies);
  const serving = foldersIn(path.join(home, "workers")).some((dir) => isLocked({ dir }));
  if (resting.length === all.length && !serving) await removeTree(path.join(cacheFolder(home), "downloads"));
  await atRest(resting.filter(isTeam), (folder) => removeWorkspaces(folder, env));
  return { freedBytes: Math.max(0, before - (await bytesIn(home))), notes };
}

async function removeCopies(folder: TeamFolder): Promise<void> {
  if (!isTeam(folder)) return removeTree(folder.dir);
  for (const site of siteDirs(folder)) await removeTree(path.join(site, "checks"));
  for (const copy of foldersIn(folder.dir).filter((dir) => path.basename(dir).startsWith("verify-")))
    if (Date.now() - ((await entryAt(copy))?.mtimeMs ?? 0) > ABANDONED_MS) await removeTree(copy);
}

async function removeWorkspaces(folder: TeamFolder, env: Env): Promise<void> {
  const stranded = whyStranded(folder);
  if (stranded) throw new Error(`${stranded} If you want none of it, remove ${folder.dir}.`);
  const { plan, rest } = readState(folder);
  if (rest === "complete") await removeTree(path.join(folder.dir, "agents"));
  const kept: string[] = [];
  for (const repo of plan.repos)
    kept.push(...(await withSite(plan, repo, folder, env, (site) => site.removeWorkspaces())));
  if (kept.length > 0) throw new Error(`There are files too large to be saved in ${kept.join(" and ")}.`);
}

/** `du` also exits non-zero when a file vanishes under it. Its total then still serves. */
function bytesIn(dir: string): Promise<number> {
  return new Promise((resolve) =>
    execFile("du", ["-sk", dir], (_, stdout) => resolve(1024 * (Number.parseInt(stdout, 10) || 0))),
  );
}
