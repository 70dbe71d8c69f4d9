import { lstatSync } from "node:fs";
import { MAXIMUM } from "../core/plan.ts";
import { parentsOf } from "./disk.ts";
import { fields, fromLatin1, type Git } from "./git.ts";

interface Weighed {
  name: string;
  bytes: number;
  isNew: boolean;
}

/**
 * Leaves out the heaviest files and new folders until the change is within its limits, without reading any of them.
 * `names` and `changed` are in latin1.
 */
export async function withinLimits(
  { dir, git }: { dir: string; git: Git },
  names: string[],
  added: Set<string>,
): Promise<{ changed: string[]; excess: string[] }> {
  const files = names.map((name) => ({ name, bytes: sizeOf(dir, name), isNew: added.has(name) }));
  const left = totalOf(files);
  if (shareOf(left) <= 1) return { changed: names, excess: [] };

  const untracked = new Set(fields(await git(["ls-files", "-zo", "--directory", "--exclude-standard"]), "latin1"));
  const groupOf = (name: string): string =>
    parentsOf(name)
      .map((parent) => `${parent}/`)
      .find((folder) => untracked.has(folder)) ?? name;
  const groups = [...Map.groupBy(files, ({ name }) => groupOf(name))]
    .map(([name, members]) => ({ name, ...totalOf(members) }))
    .sort((one, other) => shareOf(other) - shareOf(one));
  const excess = new Set<string>();
  for (const { name, count, bytes } of groups) {
    if (shareOf(left) <= 1) break;
    excess.add(name);
    left.count -= count;
    left.bytes -= bytes;
  }
  return { changed: names.filter((name) => !excess.has(groupOf(name))), excess: [...excess].map(fromLatin1) };
}

function sizeOf(dir: string, name: string): number {
  try {
    return lstatSync(Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(name, "latin1")])).size;
  } catch {
    return 0; // It was deleted, or git will say what is wrong with it.
  }
}

function totalOf(files: Weighed[]): { count: number; bytes: number } {
  return { count: files.filter(({ isNew }) => isNew).length, bytes: files.reduce((sum, { bytes }) => sum + bytes, 0) };
}

/** Of the limit that it comes nearest to. */
function shareOf({ count, bytes }: { count: number; bytes: number }): number {
  return Math.max(count / MAXIMUM.newFiles, bytes / MAXIMUM.changedBytes);
}
