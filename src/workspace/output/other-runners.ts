import { countOf, type Reader } from "./tally.ts";

/** The plan comes first or last. A subtest is indented, and comes before its parent. */
export const tap: Reader = (tally) => {
  let planned: number | undefined;
  let seen = 0;
  let passed = 0;
  let lastDepth = 0;
  let yamlEnd: string | undefined;
  let isAfterResult = false;
  return (line) => {
    if (isAfterResult && /^ +---$/.test(line)) yamlEnd = line.replace("---", "...");
    isAfterResult = false;
    if (yamlEnd) {
      if (line === yamlEnd) yamlEnd = undefined;
      return;
    }
    const result = /^( *)(not )?ok(?: (\d+))?(?: -)?(?: (.*))?$/.exec(line);
    if (result) {
      const [, { length: depth } = "", not, number, text = ""] = result;
      const [title = "", directive = ""] = text.split(/(?:^| )# (?=skip|todo|time=)/i);
      const name = title.replace(/\\([#\\])/g, "$1") || `test ${number ?? seen + 1}`;
      const counts = !/^(skip|todo)/i.test(directive);
      if (!tally.group(name, depth) && not && counts) tally.fail(name, depth);
      if (!not && counts && depth >= lastDepth) passed++;
      if (depth === 0) seen++;
      [lastDepth, isAfterResult] = [depth, true];
    }
    const plan = /^1\.\.(\d+)(?: #.*)?$/.exec(line);
    if (plan) planned = Number(plan[1]);
    if (seen !== planned) return;
    tally.sum(passed);
    [planned, seen, passed] = [undefined, 0, 0];
  };
};

export const pytest: Reader = (tally) => {
  let isSummary = false;
  return (line) => {
    if (/^=+ short test summary info =+$/.test(line)) isSummary = true;
    // The message follows " - ", which may also occur among a test's parameters.
    const failure = /^(?:FAILED|ERROR|SUBFAILED(\S.*?[)\]])) ([^[]+?(?:\[.*?\])?)(?: - .*)?$/;
    const [, subtest, name] = (isSummary && failure.exec(line)) || [];
    if (name) tally.fail(subtest ? `${name} ${subtest}` : name);
    if (!/^(=+ )?\d+ (passed|failed|errors?|skipped|deselected)\b.* in [\d.]+s\b/.test(line)) return;
    tally.sum(countOf("passed", line));
    isSummary = false;
  };
};

export const unittest: Reader = (tally) => {
  let isAfterRule = false;
  let ran: number | undefined;
  return (line) => {
    const name = isAfterRule && /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.+)$/.exec(line)?.[1];
    if (name) tally.fail(name);
    isAfterRule = /^={70}$/.test(line);
    if (/^Ran \d+ tests? in /.test(line)) ran = countOf("tests?", line);
    if (ran === undefined || !/^(OK|FAILED)( \(|$)/.test(line)) return;
    const others = [...line.matchAll(/=(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
    tally.sum(Math.max(0, ran - others));
    ran = undefined;
  };
};

/** Without `-v`, Go names no test that passed, and a package that passed counts as one. */
export const goTest: Reader = (tally) => {
  let passed = 0;
  return (line) => {
    const [, verdict, name = ""] = /^ *--- (PASS|FAIL): (\S+) \(/.exec(line) ?? [];
    if (verdict === "PASS") passed++;
    if (verdict === "FAIL") tally.fail(name, 1);
    // A panic stops the package's other tests.
    if (line.startsWith("panic: ")) tally.fail("panic", 1);
    const [, outcome, folder = ""] = /^(ok {2}|FAIL)\t(\S+)/.exec(line) ?? [];
    if (!outcome) return;
    if (!tally.group(folder, 0) && outcome === "FAIL") tally.fail(folder);
    tally.sum(outcome === "FAIL" ? passed : passed || 1);
    passed = 0;
  };
};

export const cargoTest: Reader = (tally) => {
  let target = "";
  let isRunning = false;
  return (line) => {
    const [, file, crate, docs] =
      /^ +(?:Running (?:unittests )?(\S+) \(.*\/(\w+)-\w+\)|Doc-tests (\S+))$/.exec(line) ?? [];
    if (file || docs) [target, isRunning] = [docs ?? `${crate} ${file}`, true];
    const name = /^test (.+?)(?: \(line \d+\))?(?: - (?:should panic|compile.*))? \.\.\. FAILED$/.exec(line)?.[1];
    if (name) tally.fail(target ? `${target} > ${name}` : name);
    const hasCrashed = isRunning && line.startsWith("error: test failed");
    if (hasCrashed) tally.fail(target);
    if (!hasCrashed && !line.startsWith("test result: ")) return;
    tally.sum(countOf("passed", line));
    isRunning = false;
  };
};
