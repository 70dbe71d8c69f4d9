import type { CommandResult, Overlay } from "./change.ts";
import type { Rule } from "./events.ts";
import { type JobOf, requestJob } from "./jobs.ts";
import { getLine } from "./lookup.ts";
import type { Check } from "./plan.ts";
import type { Line, State } from "./state.ts";
import type { TrialName } from "./task.ts";

/** What one command showed about one tree. */
export interface Evidence extends Omit<CommandResult, "ending"> {
  name: string;
  command: string;
  tree: string;
  /** `flaky` failed and then passed. `tolerated` failed only in tests that the user lets fail. */
  verdict: "passed" | "flaky" | "tolerated" | "failed" | "timed-out" | "broken";
  /** Tests that failed in only one of two runs, beside others that failed in both. */
  flaky?: string[];
}

export type TrialOwner = { task: string; name: TrialName } | { repo: string; name: "baseline" | "checks" | "earlier" };

/** Commands to run in order on one tree. It ends at the first that fails, unless it is the baseline. */
export interface Trial {
  owner: TrialOwner;
  repo: string;
  commit: string;
  tree: string;
  overlay?: Overlay;
  checks: Check[];
  /** A command that exits non-zero gets a second run. */
  rerun: boolean;
  /** Hooks and review tools get input, so their results belong to more than the tree and are never reused. */
  stdin?: string;
}

/** `checks` holds those still to pass, the running one first. */
export interface TrialProgress extends Trial {
  results: Evidence[];
  failedOnce: boolean;
  /** The tests that failed in that first run. */
  failedFirst?: string[];
}

const DEFAULT_TIMEOUT_MS = 600_000;
const OUTPUT_KEPT_OF_A_PASS = 1500;

export function holds({ verdict }: Evidence): boolean {
  return verdict === "passed" || verdict === "flaky" || verdict === "tolerated";
}

export function failureIn(results: Evidence[] | undefined): Evidence | undefined {
  return results?.find((evidence) => !holds(evidence));
}

/** The checks as they stand for this repository: with the user's narrower commands, cheapest first. */
export function checksOn(line: Line, checks: Check[] = line.repo.checks): Check[] {
  const cost = ({ name }: Check): number => line.baseline?.find((each) => each.name === name)?.ms ?? Number.MAX_VALUE;
  return checks
    .map((check) => ({ ...check, command: line.commands[check.name] ?? check.command }))
    .toSorted((one, other) => cost(one) - cost(other));
}

export function testChecks(checks: Check[]): Check[] {
  const named = checks.filter(({ name }) => /test|spec|unit/i.test(name));
  return named.length > 0 ? named : checks;
}

export function timeoutFor(state: State, line: Line, { name }: Check): number {
  const { checkTimeout } = state.plan.limits;
  const onBase = line.baseline?.find((each) => each.name === name)?.ms;
  // The base's own run gets longer, as nothing is known yet of how long the suite takes.
  const fallback = line.baseline ? Math.max(DEFAULT_TIMEOUT_MS, 3 * (onBase ?? 0)) : 6 * DEFAULT_TIMEOUT_MS;
  return checkTimeout === undefined ? fallback : checkTimeout * 1000;
}

export function* startTrial(state: State, trial: Trial): Rule {
  yield* proceed(state, { ...trial, results: [], failedOnce: false });
}

export function* finishCheck(state: State, { trial }: JobOf<"check">, result: CommandResult): Rule {
  const [check, ...rest] = trial.checks;
  if (!check) return;
  const evidence = judge(getLine(state, trial.repo), check, trial.tree, result);
  if (evidence.verdict === "failed" && trial.rerun && !trial.failedOnce) {
    return yield* proceed(state, { ...trial, failedOnce: true, failedFirst: result.tests?.failed });
  }
  if (trial.failedOnce) noteRerun(evidence, trial.failedFirst);
  if (holds(evidence) && trial.stdin === undefined) {
    evidence.output = evidence.output.slice(-OUTPUT_KEPT_OF_A_PASS);
    yield { type: "CheckPassed", repo: trial.repo, key: evidenceKey(trial, check), evidence };
  }
  const checks = holds(evidence) || trial.owner.name === "baseline" ? rest : [];
  yield* proceed(state, { ...trial, checks, results: [...trial.results, evidence], failedOnce: false });
}

/** A test that failed only once does not count as failing, so that it is never accepted as one that already fails. */
function noteFlakyTests(evidence: Evidence, failedFirst: string[]): void {
  const { tests } = evidence;
  const [first, second] = [new Set(failedFirst), new Set(tests?.failed)];
  const failed = tests?.failed.filter((name) => first.has(name)) ?? [];
  if (!tests || failed.length === 0) return;
  const flaky = [...failedFirst, ...second].filter((name) => first.has(name) !== second.has(name));
  if (flaky.length === 0) return;
  evidence.flaky = flaky;
  evidence.tests = { failed, passed: tests.passed + tests.failed.length - failed.length };
}

/** Marks what a second run shows to be flaky. `failedFirst` holds the tests that failed in the first. */
export function noteRerun(evidence: Evidence, failedFirst: string[] = []): void {
  if (evidence.verdict === "passed") evidence.verdict = "flaky";
  noteFlakyTests(evidence, failedFirst);
}

function* proceed(state: State, trial: TrialProgress): Rule {
  const line = getLine(state, trial.repo);
  const [check, ...rest] = trial.checks;
  if (!check) return yield { type: "TrialEnded", owner: trial.owner, results: trial.results };
  const known = trial.stdin === undefined ? line.evidence.get(evidenceKey(trial, check)) : undefined;
  if (!known)
    return void (yield* requestJob(state, { kind: "check", trial, timeoutMs: timeoutFor(state, line, check) }));
  yield* proceed(state, { ...trial, checks: rest, results: [...trial.results, { ...known, name: check.name }] });
}

export function evidenceKey({ tree, overlay = {} }: Pick<Trial, "tree" | "overlay">, check: Check): string {
  return JSON.stringify([tree, check.command, check.coverage, Object.entries(overlay).sort()]);
}

/** Fails closed: only a clean exit, or exactly the failures that the user accepted, holds. */
export function judge(line: Line, check: Check, tree: string, { ending, ...result }: CommandResult): Evidence {
  const evidence: Evidence = { ...result, name: check.name, command: check.command, tree, verdict: ending };
  const known = line.tolerated[check.name];
  const { tests, coverage } = result;
  if (ending === "failed" && known && tests?.failed.length) {
    const allowed = new Set(known.failed);
    const fresh = tests.failed.filter((name) => !allowed.has(name));
    // Fewer passes than before mean that tests were lost, as when the run dies half-way.
    const whole = tests.passed >= known.passed && tests.failed.length <= known.failed.length;
    if (fresh.length === 0 && whole) evidence.verdict = "tolerated";
    else evidence.output += `\nNew failures: ${fresh.join(", ") || "none, but not the same tests ran as on the base"}`;
  }
  if (holds(evidence) && check.coverage !== undefined && (coverage ?? -1) < check.coverage) {
    const measured = coverage === undefined ? "The output shows no coverage" : `Coverage is ${coverage}%`;
    return {
      ...evidence,
      verdict: "failed",
      output: `${result.output}\n${measured}; the target is ${check.coverage}%.`,
    };
  }
  return evidence;
}
