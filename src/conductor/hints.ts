import { budgetOf } from "../core/budget.ts";
import type { Step } from "../core/events.ts";
import { findMember, getLine, getMember, getTask, lineOf } from "../core/lookup.ts";
import type { Member } from "../core/member.ts";
import type { Line, State } from "../core/state.ts";
import type { Executor } from "../executor/executor.ts";

/** Tells the executor what is coming, so that a hand-off finds its workspace and agent ready. It decides nothing. */
export function hinter(state: State, executor: Executor): (step: Step) => void {
  const expected = new Set<string>();
  const expect = (member: Member | undefined, { repo, tip }: Line): void => {
    if (!member || member.duty || member.turn || member.retired || expected.has(member.name)) return;
    if (expected.size >= budgetOf(state, "").agents) return;
    expected.add(member.name);
    executor.expect(member.name, { id: tip, repo: repo.name, head: tip });
  };
  return ({ events }) => {
    for (const event of events) {
      if (event.type === "MemberRetired") executor.rest(event.member, true);
      if (event.type === "TurnBegan" || event.type === "MemberRetired") expected.delete(event.member);
      if (event.type === "DutyEnded" || event.type === "TurnEnded") {
        const member = getMember(state, event.member);
        if (!member.duty && !member.turn && member.name !== state.lead) executor.rest(member.name, false);
      }
      if (event.type === "MemberJoined" && !event.hired) expect(getMember(state, event.spec.name), getLine(state));
      if (event.type === "TaskPlaced") {
        const task = getTask(state, event.task);
        const next = task.dependants
          .map((id) => getTask(state, id))
          .filter((each) => each.unfinishedDependencies === 1);
        for (const each of next) expect(findMember(state, each.member ?? ""), lineOf(state, each));
        const unnamed =
          next.filter(({ member, spec }) => !member && spec.role).length + (task.spec.review?.length ? 1 : 0);
        if (unnamed > 0) executor.warm(event.placement.repo, event.placement.head, Math.min(unnamed, 2));
      }
    }
  };
}
