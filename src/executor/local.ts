import type { Placement } from "../core/change.ts";
import type { JobOf, Outcomes } from "../core/jobs.ts";
import { grip, isDocument } from "../core/scope.ts";
import type { Executor, Host } from "./executor.ts";
import type { Machine } from "./machine.ts";
import { Stand } from "./stand.ts";

/** How many members without a task keep their agent and workspace. The others resume when they are next needed. */
const RESTING = 8;

/** Runs work on this machine: for the conductor, or for a worker of a cluster. */
export function localExecutor(machine: Machine, host: Host): Executor {
  const stands = new Map<string, Stand>();
  const resting = new Set<string>();
  const standOf = (member: string): Stand => {
    const stand = stands.get(member) ?? new Stand(machine, host, member);
    stands.set(member, stand);
    resting.delete(member);
    return stand;
  };
  const vacate = (member: string): void => {
    resting.delete(member);
    stands.get(member)?.vacate();
  };
  return {
    run(job, signal) {
      if (job.kind === "check") return runCheck(machine, job, signal);
      const stand = standOf(job.member);
      if (job.kind === "turn") return stand.play(job, signal);
      return stand.inWorkspace(job.placement, signal, () => takeSnapshot(machine, job));
    },
    expect: (member: string, placement: Placement) => standOf(member).prepare(placement),
    expectMore: (member) => standOf(member).prepareAgent(),
    rest(member, gone) {
      resting.add(member);
      const [longest] = resting;
      if (gone) vacate(member);
      else if (longest !== undefined && resting.size > RESTING) vacate(longest);
    },
    warm: (repo, commit, count) => machine.site(repo).warm(commit, count),
    async close() {
      const forced = await Promise.all(
        [...stands].map(async ([member, stand]) => ((await stand.close()) ? [member] : [])),
      );
      return forced.flat();
    },
  };
}

function takeSnapshot(machine: Machine, job: JobOf<"snapshot">): Promise<Outcomes["snapshot"]> {
  const { member, placement, message, commands, documents, reserved = [] } = job;
  const keep = (path: string): boolean =>
    !reserved.includes(path) && (!documents || (isDocument(path) && grip(documents, path) >= 0));
  return machine.site(placement.repo).snapshot({ member, base: placement.head, message, commands, keep });
}

function runCheck(
  machine: Machine,
  { trial, timeoutMs }: JobOf<"check">,
  signal: AbortSignal,
): Promise<Outcomes["check"]> {
  const { repo, commit, overlay, checks, stdin, owner } = trial;
  const hook = stdin !== undefined;
  // Hooks written for Claude Code find their scripts through this variable.
  const preamble = hook ? 'export CLAUDE_PROJECT_DIR="$PWD"\n' : "";
  const command = preamble + (checks[0]?.command ?? "false");
  const keepDependencies = owner.name === "earlier";
  return machine.site(repo).run({ commit, overlay, keepDependencies, command, hook, stdin, timeoutMs }, signal);
}
