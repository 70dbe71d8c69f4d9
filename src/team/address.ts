import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Address } from "../server/client.ts";
import type { TeamFolder } from "./folders.ts";

/** Where a running conductor leaves its address and the user's token. Sandboxed programs cannot read it. */
export function addressFile({ dir }: TeamFolder): string {
  return path.join(dir, "address.json");
}

/** Absent while a conductor is starting or stopping. Stale if the last one was killed. */
export function readAddress(folder: TeamFolder): Promise<Address | undefined> {
  return readFile(addressFile(folder), "utf8")
    .then((json): Address => JSON.parse(json))
    .catch(() => undefined);
}
