/** Each captures the percentage of lines in a tool's total. */
const TOTALS = [
  /^[ℹ#] all files *\| *([\d.]+)/, // node --test
  /^ *All files *(?:\| *[\d.]+ *){3}\| *([\d.]+)/, // istanbul's table: c8, nyc, jest, vitest
  /^Lines +: ([\d.]+)% \(/, // istanbul's summary
  /^TOTAL(?: +\d+){2,4} +([\d.]+)% *$/, // coverage.py
  /^TOTAL(?: +\d+ +\d+ +(?:[\d.]+%|-)){2} +\d+ +\d+ +([\d.]+)%/, // llvm-cov: regions, functions, lines
  /^([\d.]+)% coverage, \d+\/\d+ lines covered/, // tarpaulin
  /^total:\s+\(statements\)\s+([\d.]+)%/, // go tool cover
];
const GO_PACKAGE = /(?:^|\t)coverage: ([\d.]+)% of statements/;

/** Of several totals, as in a monorepo, the lowest counts. */
export function readCoverage(): { line(line: string): void; result(): number | undefined } {
  let total = Infinity;
  let goPackage = Infinity;
  const lower = (least: number, match: RegExpExecArray | null): number =>
    match && Number(match[1]) <= 100 ? Math.min(least, Number(match[1])) : least;
  return {
    line(line) {
      if (!line.includes("%") && !line.includes("|")) return;
      for (const pattern of TOTALS) total = lower(total, pattern.exec(line));
      goPackage = lower(goPackage, GO_PACKAGE.exec(line));
    },
    result: () => [total, goPackage].find(Number.isFinite),
  };
}
