import type { CommandResult } from "../../core/change.ts";
import { jest, mocha, nodeSpec, vitest } from "./javascript-runners.ts";
import { junit } from "./junit.ts";
import { cargoTest, goTest, pytest, tap, unittest } from "./other-runners.ts";
import { Tally } from "./tally.ts";

const RUNNERS = [nodeSpec, vitest, jest, mocha, tap, pytest, unittest, goTest, cargoTest];
/** Keeps the patterns quick on any line. */
const LONGEST_RESULT = 2000;

export interface TestResults {
  line(line: string): void;
  /** The text of a JUnit report file. */
  report(xml: string): void;
  result(): CommandResult["tests"];
}

/** Reads every format at once, as a command may run several runners. `folders` are removed from names. */
export function readTests(folders: string[]): TestResults {
  const runners = RUNNERS.map((reader) => {
    const tally = new Tally();
    return { tally, read: reader(tally) };
  });
  const xml = new Tally();
  const readXml = junit(xml);
  return {
    line(line) {
      readXml(line);
      const start = line.slice(0, LONGEST_RESULT);
      for (const { read } of runners) read(start);
    },
    report: (text) => junit(xml)(text),
    result() {
      const tallies = [...runners.map(({ tally }) => tally), xml].filter((tally) => tally.isSummed);
      if (tallies.length === 0 || tallies.some((tally) => tally.isOverflowing)) return undefined;
      const names = tallies
        .flatMap((tally) => tally.failed)
        .map((name) => folders.reduce((rest, folder) => rest.replaceAll(`${folder}/`, ""), name));
      const printed = runners.reduce((sum, { tally }) => sum + tally.passed, 0);
      return { failed: numberRepeats(names).sort(), passed: Math.max(printed, xml.passed) };
    },
  };
}

/** A second failure under a name that already fails is still a new failure. */
function numberRepeats(names: string[]): string[] {
  const counts = new Map<string, number>();
  return names.map((name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} (${count})`;
  });
}
