import { countOf, type Reader } from "./tally.ts";

export const nodeSpec: Reader = (tally) => {
  let isRepeat = false;
  return (line) => {
    // Node 20 closes a suite with ▶ and its time.
    const [, indent = "", mark, name = "", time] = /^( *)([✔✖▶]) (.*?)( \([\d.]+ms\))?$/.exec(line) ?? [];
    const isResult = mark && (mark !== "▶" || time) && !isRepeat && name !== "failing tests:";
    if (isResult && !tally.group(name, indent.length) && mark === "✖" && !/ # (TODO|SKIP)/.test(name)) {
      tally.fail(name, indent.length);
    }
    isRepeat = line.startsWith("test at ");
    const passed = /^ℹ pass (\d+)$/.exec(line);
    if (passed) tally.sum(Number(passed[1]));
  };
};

export const vitest: Reader = (tally) => {
  let previous = "";
  return (line) => {
    const name = /^ FAIL {2}(.+?)(?: \[ .+ \])?$/.exec(line)?.[1];
    // A test is listed once for each of its errors.
    if (name && name !== previous) tally.fail(name);
    previous = name ?? previous;
    if (/^ +Errors {2}\d+ errors?$/.test(line)) tally.fail("unhandled errors");
    if (/^ +Tests {2}(\d+ .*\(\d+\)|no tests)$/.test(line)) tally.passed += countOf("passed", line);
    if (/^ +Start at {2}\d/.test(line)) tally.sum(0);
  };
};

export const jest: Reader = (tally) => {
  let file = "";
  let previous = "";
  let isRepeat = false;
  return (line) => {
    const [, verdict, path = ""] = /^ ?(PASS|FAIL) +(.+?)(?: \([\d.]+ m?s.*\))?$/.exec(line) ?? [];
    if (verdict) file = verdict === "FAIL" ? path.replace(/^\.\//, "") : "";
    if (line === "Summary of all failing tests") isRepeat = true;
    if (file && !isRepeat && line.startsWith("  ● ") && line !== "  ● Console") {
      const name = `${file} > ${line.slice(4).replaceAll(" › ", " > ")}`;
      if (name !== previous) tally.fail(name);
      previous = name;
    }
    if (!/^Tests: +.*\d+ total$/.test(line)) return;
    tally.sum(countOf("passed", line));
    isRepeat = false;
  };
};

/** After its summary, Mocha gives each failure's number and titles, one a line, the last ending in a colon. */
export const mocha: Reader = (tally) => {
  let failing = 0;
  let next = 1;
  let titles: string[] | undefined;
  return (line) => {
    if (/^ {2}\d+ passing \(\w+\)$/.test(line)) tally.sum(countOf("passing", line));
    if (/^ {2}\d+ failing$/.test(line)) [failing, next] = [countOf("failing", line), 1];
    if (next > failing) return;
    if (line.startsWith(`  ${next}) `)) titles = [line.slice(line.indexOf(")") + 2)];
    else if (titles && titles.length < 100) titles.push(line.trim());
    if (!titles || !line.endsWith(":")) return;
    tally.fail(titles.join(" > ").slice(0, -1));
    tally.sum(0);
    titles = undefined;
    next++;
  };
};
