import {
  HAPPENINGS_KEPT,
  type Happening,
  type TeamFacts,
  type TeamUpdate,
  type TimedTask,
} from "../../src/server/web/protocol.ts";
import type { MemberView } from "../../src/views/members.ts";

/** A task or member that has not changed stays the same object, so its row need not be drawn again. */
export interface Team extends TeamFacts {
  tasks: TimedTask[];
  byId: Map<string, TimedTask>;
  members: MemberView[];
  /** The latest first. */
  happenings: Happening[];
}

export function updated(before: Team | undefined, update: TeamUpdate): Team {
  const byId = new Map(before?.byId);
  for (const task of update.tasks) byId.set(task.id, task);
  const members = new Map([...(before?.members ?? []), ...update.members].map((member) => [member.name, member]));
  const cleared = Object.fromEntries(update.absent.map((name) => [name, undefined]));
  return {
    ...({ ...before, ...cleared, ...update.facts } as TeamFacts),
    byId,
    tasks: [...byId.values()],
    members: update.roster.flatMap((name) => members.get(name) ?? []),
    happenings: [...update.happenings.toReversed(), ...(before?.happenings ?? [])].slice(0, HAPPENINGS_KEPT),
  };
}

/** A failed group is left out: what failed inside it says why. */
export function failures({ tasks }: Team): TimedTask[] {
  const failed = tasks.filter(({ status }) => status === "failed");
  const groups = new Set(failed.map(({ parent }) => parent));
  return failed.filter(({ id }) => !groups.has(id));
}

/** A task's status, unless it waits for the user or nothing is conducting it. */
export function standing({ questions, conducted }: Team, { id, status }: TimedTask): string {
  if (questions.some(({ task }) => task === id)) return "needs you";
  return status === "in_progress" && !conducted ? "stopped" : status;
}
