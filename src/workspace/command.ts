import { constants } from "node:os";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { CommandResult } from "../core/change.ts";
import { readCoverage } from "./output/coverage.ts";
import { keepEnds } from "./output/ends.ts";
import { splitLines } from "./output/lines.ts";
import { watchReports } from "./output/report-files.ts";
import { readTests } from "./output/tests.ts";
import { resolveLinks } from "./path-rules.ts";
import type { Confinement, Sandbox } from "./sandbox.ts";

export interface Command {
  command: string;
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
  confinement: Confinement;
  stdin?: string;
  timeoutMs: number;
}

interface Execution {
  exitCode?: number;
  timedOut: boolean;
  /** What the sandbox and the outer shell said. */
  errors: string;
}

/**
 * Node gives a child sockets, on which `/dev/stdin` and `> /dev/stderr` fail, so `cat` puts a real pipe on each side.
 * The exit code comes on stderr, since a background child can hold the output open for ever.
 */
const THROUGH_PIPES = '{ command -p cat | /bin/sh -c "$1" 2>&1; echo "exit $?" >&2; } | command -p cat';
const EXIT_LINE = /^exit (\d+)\n/m;
const DRAIN_MS = 500;
const GRACE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A shell reports a child that died of a signal as 128 plus its number. */
const FATAL = ["HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "SEGV", "PIPE", "TERM"] as const;
const BROKEN_CODES = [126, 127, ...FATAL.map((name) => 128 + constants.signals[`SIG${name}`])];

/** Runs a shell command and ends all that it started. Rejects only with the reason of an aborted `signal`. */
export async function runCommand(sandbox: Sandbox, request: Command, signal: AbortSignal): Promise<CommandResult> {
  signal.throwIfAborted();
  const newReports = await watchReports(request.cwd, request.command);
  const ends = keepEnds();
  const tests = readTests([resolveLinks(request.cwd), request.cwd]);
  const coverage = readCoverage();
  const lines = splitLines([tests.line, coverage.line]);

  const start = performance.now();
  const { exitCode, timedOut, errors } = await execute(sandbox, request, signal, (text) => {
    ends.write(text);
    lines.write(text);
  }).catch((error: Error): Execution => ({ timedOut: false, errors: `The command could not start: ${error.message}` }));
  const ms = Math.round(performance.now() - start);
  signal.throwIfAborted();
  lines.end();
  ends.write(errors);
  const output = ends.text();
  if (timedOut) return { ending: "timed-out", output, ms };
  if (exitCode === undefined) return { ending: "broken", output, ms };

  for await (const report of newReports()) tests.report(report);
  const results = tests.result();
  // Mocha exits with its number of failures.
  if (BROKEN_CODES.includes(exitCode) && results?.failed.length !== exitCode) {
    return { ending: "broken", exitCode, output, ms };
  }
  // A failure that no test accounts for must not read as "no new test fails".
  const explains = results && (exitCode === 0 || results.failed.length > 0);
  const covered = coverage.result();
  return {
    ending: exitCode === 0 ? "passed" : "failed",
    exitCode,
    output,
    ms,
    ...(explains && { tests: results }),
    ...(covered !== undefined && { coverage: covered }),
  };
}

async function execute(
  sandbox: Sandbox,
  { command, cwd, env, confinement, stdin, timeoutMs }: Command,
  signal: AbortSignal,
  onOutput: (text: string) => void,
): Promise<Execution> {
  const args = ["-c", THROUGH_PIPES, "sh", command];
  const { child, exited, stop } = sandbox.launch({ command: "/bin/sh", args, cwd, env, confinement });
  child.stdin.end(stdin);
  child.stdout.setEncoding("utf8").on("data", onOutput);
  let errors = "";
  const reported = new Promise<void>((resolve) => {
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      errors = (errors + text).slice(-4096);
      if (EXIT_LINE.test(errors)) resolve();
    });
  });

  const timer = new AbortController();
  const wait = (ms: number): Promise<boolean> =>
    sleep(Math.min(ms, LONGEST_TIMER_MS), true, { signal: AbortSignal.any([signal, timer.signal]) }).catch(() => false);
  const timedOut = (await Promise.race([reported, exited, wait(timeoutMs)])) === true;
  if (!timedOut) await Promise.race([exited, wait(DRAIN_MS)]);
  await stop(GRACE_MS);
  await Promise.race([Promise.all([child.stdout, child.stderr].map(drained)), wait(GRACE_MS)]);
  timer.abort();
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();

  const code = EXIT_LINE.exec(errors)?.[1];
  return { exitCode: code === undefined ? undefined : Number(code), timedOut, errors: errors.replace(EXIT_LINE, "") };
}

function drained(stream: Readable): Promise<void> {
  return finished(stream, { writable: false }).catch(() => {});
}
