import { TEST_GLOBS } from "../core/test-files.ts";

/** The patterns of test files are for every language at once, and say nothing to a reader. */
export function scopeText(owns: string[]): string {
  const others = owns.filter((glob) => !TEST_GLOBS.includes(glob.replace(/^!/, ""))).join(" ");
  if (TEST_GLOBS.every((glob) => owns.includes(`!${glob}`))) return `${others} except tests`;
  const withTests = TEST_GLOBS.some((glob) => owns.includes(glob)) && !owns.some((glob) => glob.startsWith("!"));
  return withTests ? `${others && `${others} and `}tests where the project keeps them` : owns.join(" ");
}
