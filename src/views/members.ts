import { playerOf, workOf } from "../core/lookup.ts";
import type { Member } from "../core/member.ts";
import { describeCost, noSpend, type Spend } from "../core/spend.ts";
import type { State } from "../core/state.ts";

/** `waiting` is for a gate, an answer or a provider. `dead` crashed or could not start. */
export type MemberStatus = "not started" | "working" | "idle" | "waiting" | "stalled" | "dead" | "stopped";

export interface MemberView {
  name: string;
  role: string;
  status: MemberStatus;
  squad?: string;
  task?: string;
  agent: string;
  model?: string;
  tier?: number;
  /** The user interrupted it, and it waits for a message. */
  paused?: true;
  unread: number;
  spend: Spend;
  cost: string;
}

export function memberViews(state: State, running: boolean): MemberView[] {
  const members = [...state.members.values()].map((member): MemberView => {
    const { name, role, squad, duty, inbox, spend } = member;
    const { agent, model, tier } = playerOf(state, member);
    const status = statusOf(state, member, running);
    return {
      name,
      role,
      status,
      squad,
      task: duty?.task,
      agent,
      model: member.model ?? model,
      tier,
      paused: member.paused || undefined,
      unread: inbox.length,
      spend,
      cost: describeCost(spend),
    };
  });
  return state.rest === "planned" ? [...members, ...toBeHired(state)] : members;
}

function statusOf(state: State, member: Member, running: boolean): MemberStatus {
  const question = state.questions.values().find((each) => each.member === member.name);
  if (question?.kind === "startup" || (question?.kind === "stuck" && member.crashes > 1)) return "dead";
  if (question?.kind === "stuck") return "stalled";
  if (member.spend.turns === 0 && !member.retired) return "not started";
  if (!running || member.retired) return "stopped";
  if (member.turn && question?.kind !== "permission") return "working";
  const inGates = (workOf(state, member)?.stage ?? "working") !== "working";
  return question || inGates || state.wakeful.has(member) ? "waiting" : "idle";
}

/** One member for each role that the tasks need and that has none yet. More are hired if work runs in parallel. */
function toBeHired(state: State): MemberView[] {
  const needed = [...state.tasks.values()].flatMap(({ spec, member, status }) =>
    status === "pending"
      ? [member ? undefined : spec.role, ...(spec.review ?? []).filter((review) => !review.if).map(({ role }) => role)]
      : [],
  );
  return [...new Set(needed)].flatMap((name) => {
    const role = name === undefined || state.byRole.has(name) ? undefined : state.roles.get(name);
    if (!role) return [];
    const { agent, model, tier } = { ...role.player, ...state.plan.pinned };
    return {
      name: role.name,
      role: role.name,
      status: "not started",
      agent,
      model,
      tier,
      unread: 0,
      spend: noSpend(),
      cost: describeCost(noSpend()),
    };
  });
}
