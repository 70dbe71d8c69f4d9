/** A key or name without what hurried people vary: letter case, dashes, underscores and spaces. */
export function fold(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, "");
}

/** The known word that `word` is most likely a slip for. */
export function closest(word: string, known: Iterable<string>): string | undefined {
  const typed = fold(word);
  let best: string | undefined;
  let fewest = typed.length > 5 ? 3 : 2;
  for (const candidate of known) {
    const folded = fold(candidate);
    const edits = Math.abs(folded.length - typed.length) < fewest ? distance(typed, folded) : fewest;
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** The remedy for an unknown word: the likely one, or else the choices. */
export function suggest(word: string, known: string[]): string {
  const likely = closest(word, known);
  if (likely) return `Did you mean "${likely}"?`;
  if (known.length === 0) return "There is none to choose from.";
  return `Use one of: ${known.slice(0, 60).join(", ")}${known.length > 60 ? ", …" : "."}`;
}

/** Letters to add, drop, change or swap. */
function distance(one: string, other: string): number {
  let before: number[] = [];
  let above = Array.from({ length: other.length + 1 }, (_, column) => column);
  for (let i = 1; i <= one.length; i++) {
    const row = [i];
    for (let j = 1; j <= other.length; j++) {
      const changed = (above[j - 1] ?? 0) + Number(one[i - 1] !== other[j - 1]);
      const swapped = one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1] ? before[j - 2] : undefined;
      row.push(Math.min(changed, (above[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, (swapped ?? Infinity) + 1));
    }
    [before, above] = [above, row];
  }
  return above.at(-1) ?? 0;
}
