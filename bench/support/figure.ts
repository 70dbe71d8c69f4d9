/** One row of the table. A file in `bench/` exports `measure()`, which gives these, and may export `needs`. */
export interface Figure {
  measure: string;
  value: number;
  unit: string;
  /** "at least N", "at most N", "under N" or "about N", which allows a quarter more. Other words may follow. */
  target?: string;
}

const COMPARISONS: [RegExp, (value: number, bound: number) => boolean][] = [
  [/^(at least|≥)/, (value, bound) => value >= bound],
  [/^(at most|≤)/, (value, bound) => value <= bound],
  [/^(under|<)/, (value, bound) => value < bound],
  [/^about/, (value, bound) => value <= bound * 1.25],
];

/** A target that cannot be read is not met. */
export function meets(value: number, target: string): boolean {
  const bound = Number(/\d[\d,.]*/.exec(target)?.[0].replaceAll(",", ""));
  return COMPARISONS.some(([words, holds]) => words.test(target) && holds(value, bound));
}

export function median(values: number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}
