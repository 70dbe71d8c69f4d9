import { createHash } from "node:crypto";
import { mkdir, readlink, rm, symlink } from "node:fs/promises";
import path from "node:path";
import { entryAt, ifMissing } from "./disk.ts";

export const PORTS_EACH = 10;
/** Above the usual ports of development servers, and below those that systems hand out themselves. */
const FIRST = 10_100;
const RANGES = 2_260;

/** Gives `owner`, a folder, the first port of a range that no other existing folder has claimed in `claims`. */
export async function claimPorts(claims: string, owner: string): Promise<number> {
  await mkdir(claims, { recursive: true });
  const start = createHash("sha256").update(owner).digest().readUInt32BE();
  const portAt = (step: number): number => FIRST + ((start + step) % RANGES) * PORTS_EACH;
  for (let step = 0; step < RANGES; step++) {
    const claim = path.join(claims, `${portAt(step)}`);
    const holder = await readlink(claim).catch(ifMissing);
    if (holder === owner) return portAt(step);
    if (holder && (await entryAt(holder))) continue;
    if (holder) await rm(claim, { force: true });
    if (
      await symlink(owner, claim).then(
        () => true,
        () => false,
      )
    )
      return portAt(step);
  }
  return portAt(0);
}
