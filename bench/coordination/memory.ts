import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** In MB. `rss` counts a page that processes share once for each of them, and `pss` shares it out. */
export interface Memory {
  rss: number;
  pss: number;
}

/** These processes and all that they started. */
export function familyOf(roots: number[]): number[] {
  const table = execFileSync("ps", ["-e", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
  const pairs = table.map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set(roots);
  for (const known of family) for (const [pid = 0, parent] of pairs) if (parent === known) family.add(pid);
  return [...family];
}

/** Of their family. Linux only. */
export function memoryOf(roots: number[]): Memory {
  const reports = familyOf(roots).map(reportOf);
  const total = (field: RegExp): number =>
    reports.reduce((sum, report) => sum + Number(field.exec(report)?.[1] ?? 0) / 1024, 0);
  return { rss: total(/^Rss:\s+(\d+)/m), pss: total(/^Pss:\s+(\d+)/m) };
}

function reportOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/smaps_rollup`, "utf8");
  } catch {
    return ""; // It has ended since it was listed.
  }
}
