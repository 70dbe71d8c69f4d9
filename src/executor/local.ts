import { setTimeout as sleep } from "node:timers/promises";
import type { Placement } from "../core/change.ts";
import type { JobOf, Outcomes } from "../core/jobs.ts";
import { grip, isDocument } from "../core/scope.ts";
import type { Executor, Host } from "./executor.ts";
import type { Machine } from "./machine.ts";
import { Stand } from "./stand.ts";

/** At least this many members without a task keep their agent and workspace. The others resume when they are next needed. */
const RESTING = 8;
/** A turn that takes longer to start is setting up, and nothing should wait for that. */
const RIGHT_OF_WAY_MS = 200;

/** Runs work on this machine: for the conductor, or for a worker of a cluster. */
export function localExecutor(machine: Machine, host: Host): Executor {
  const stands = new Map<string, Stand>();
  const resting = new Set<string>();
  const starting = new Set<Promise<void>>();
  /** When many turns end together, the models of the next ones can be thinking while the snapshots are taken. */
  async function turnsToStart(): Promise<void> {
    if (starting.size > 0) await Promise.race([Promise.all(starting), sleep(RIGHT_OF_WAY_MS)]);
  }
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
      if (job.kind === "turn") {
        const playing = stand.play(job, signal);
        const { seating } = stand;
        starting.add(seating);
        void seating.then(() => starting.delete(seating));
        return playing;
      }
      stand.waitFor(turnsToStart);
      return stand.inWorkspace(job.placement, signal, () => takeSnapshot(machine, job));
    },
    expect: (member: string, placement: Placement) => standOf(member).prepare(placement),
    expectMore: (member) => standOf(member).prepareAgent(),
    rest(member, gone) {
      resting.add(member);
      const [longest] = resting;
      if (gone) vacate(member);
      else if (longest !== undefined && resting.size > Math.max(RESTING, machine.limits.agents ?? 0)) vacate(longest);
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
