// The team and its tasks, as one member may see them.
import { claimable } from "../core/board.ts";
import { findMember, getTask, lineage } from "../core/lookup.ts";
import type { Member } from "../core/member.ts";
import { leaderOf, mayReach } from "../core/routing.ts";
import type { State } from "../core/state.ts";
import { isFinished, type Task } from "../core/task.ts";
import { clip } from "./quote.ts";

const PEERS_NAMED = 24;
const TASKS_LISTED = 100;

/** A squad's workers are its leader's business. */
function inSight(state: State, viewer: Member, other: Member | undefined): boolean {
  return !other || leaderOf(state, other) === undefined || other.squad === viewer.squad;
}

export function teamFor(state: State, member: Member): string {
  const peers = state.members
    .values()
    .filter((peer) => peer !== member && !peer.retired && inSight(state, member, peer) && mayReach(state, member, peer))
    .take(PEERS_NAMED)
    .map(({ name, role }) => (name === role ? name : `${name} (${role})`))
    .toArray();
  const onCall = state.roles.has("researcher") && !findMember(state, "researcher") ? ["researcher (on call)"] : [];
  return [...peers, ...onCall].join(", ");
}

/** Unfinished tasks first. Without a viewer, all of them. */
export function boardFor(state: State, viewer?: Member): string {
  const visible = (task: Task): boolean =>
    !viewer || lineage(state, task).every(({ member }) => inSight(state, viewer, findMember(state, member ?? "")));
  const tasks = [...state.tasks.values()]
    .filter(visible)
    .sort((one, other) => Number(isFinished(one)) - Number(isFinished(other)));
  const lines = tasks.slice(0, TASKS_LISTED).map((task) => {
    const waits = task.spec.after.filter((id) => !isFinished(getTask(state, id)));
    const facts = [
      task.status,
      task.member ?? task.spec.role,
      waits.length > 0 && `after ${waits.join(", ")}`,
      viewer && claimable(state, viewer, task) && "you can claim it",
    ];
    return `- ${task.id} [${facts.filter(Boolean).join("; ")}] ${clip(task.spec.do.replace(/\s+/g, " "), 100)}`;
  });
  return [...lines, ...(tasks.length > TASKS_LISTED ? [`and ${tasks.length - TASKS_LISTED} more`] : [])].join("\n");
}
