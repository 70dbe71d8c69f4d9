import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import { lockTeam } from "../team/lock.ts";
import { ifMissing, writeDurably } from "../workspace/disk.ts";
import { newId } from "./key.ts";

/** A worker's own folder. Its id outlives the process, so that a restarted worker gets its members back. */
export interface Berth {
  id: string;
  dir: string;
  release(): void;
}

/** Takes the first folder that no other worker of this machine holds. */
export async function takeBerth(home: string): Promise<Berth> {
  for (let number = 1; ; number++) {
    const dir = path.join(home, "workers", `${number}`);
    await mkdir(dir, { recursive: true, mode: 0o700 });
    const release = lockTeam({ dir });
    if (!release) continue;
    const file = path.join(dir, "id");
    const id = (await readFile(file, "utf8").catch(ifMissing)) ?? newId();
    await writeDurably(file, id);
    return { id, dir, release };
  }
}
