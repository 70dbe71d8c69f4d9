import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import type { Workspace } from "../workspace/site.ts";
import type { Machine } from "./machine.ts";

const LOOKS_PER_STALL = 4;

/** Some agents print nothing until they are done, but files that change show them alive. Gives a function that stops. */
export function watchFiles(
  { dir, limits }: Machine,
  member: string,
  workspace: Workspace,
  onChange: () => void,
): () => void {
  const marker = path.join(dir, "agents", member.toLowerCase(), "looked");
  let looks = 0;
  const mark = (): Promise<void> => writeFile(marker, "").catch(() => {});
  function look(): void {
    if (looks++ === 0) void mark();
    else
      execFile(
        "find",
        [workspace.dir, "-newer", marker, "-print", "-quit"],
        (_, changed) => changed && mark().then(onChange),
      );
  }
  const timer = setInterval(look, Math.min((limits.stall * 1000) / LOOKS_PER_STALL, 60_000));
  return () => clearInterval(timer);
}
