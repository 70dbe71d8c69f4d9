/** Past this many names, a run gives no per-test results. */
const MOST_FAILURES = 50_000;
const LONGEST_NAME = 1000;

/** Reads one runner's format, a line at a time. */
export type Reader = (tally: Tally) => (line: string) => void;

/** Failures count only once the runner has summed up, so that a program's stray line is not taken for a result. */
export class Tally {
  readonly failed: string[] = [];
  passed = 0;
  isSummed = false;
  isOverflowing = false;
  #pending: { name: string; depth: number }[] = [];

  /** `depth` is its indentation, for runners that print a group's result after those of its tests. */
  fail(name: string, depth = 0): void {
    if (this.failed.length + this.#pending.length >= MOST_FAILURES) this.isOverflowing = true;
    // A copy, as a slice would keep its whole chunk of output in memory.
    else this.#pending.push({ name: structuredClone(name.trim().slice(0, LONGEST_NAME)), depth });
  }

  /** Puts a group's name before the failures since the last sum that lie deeper. False if there are none. */
  group(name: string, depth: number, separator = " > "): boolean {
    const inside = this.#pending.slice(this.#pending.findLastIndex((it) => it.depth <= depth) + 1);
    for (const failure of inside) {
      failure.name = `${name}${separator}${failure.name}`.slice(-LONGEST_NAME);
      failure.depth = depth;
    }
    return inside.length > 0;
  }

  sum(passed: number): void {
    for (const { name } of this.#pending.splice(0)) this.failed.push(name);
    this.passed += passed;
    this.isSummed = true;
  }
}

/** The number before `word` in a summary such as `2 failed, 3 passed`. */
export function countOf(word: string, summary: string): number {
  return Number(new RegExp(`\\b(\\d+) ${word}\\b`).exec(summary)?.[1] ?? 0);
}
