import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Sight } from "../core/browsing.ts";
import type { Seen } from "../executor/executor.ts";
import type { TeamFolder } from "./folders.ts";

/** What the journal records. A screenshot goes into the team's folder, where no member can change it. */
export function sightOf({ dir }: TeamFolder, seen: Seen, redact: (text: string) => string): Sight {
  if ("opened" in seen) return { opened: redact(seen.opened) };
  if ("problem" in seen) return { problem: redact(seen.problem) };
  const file = `screenshots/${createHash("sha256").update(seen.png).digest("hex").slice(0, 16)}.png`;
  mkdirSync(path.join(dir, "screenshots"), { recursive: true });
  writeFileSync(path.join(dir, file), seen.png, "base64");
  return { screenshot: { file, caption: redact(seen.caption), url: redact(seen.url) } };
}
