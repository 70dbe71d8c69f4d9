import { withdrawOffers } from "./dispatch.ts";
import type { Rule } from "./events.ts";
import { relieve } from "./lifecycle.ts";
import { findMember, getMember, getRole, getTask, listNames } from "./lookup.ts";
import { type Member, RUNTIME, USER } from "./member.ts";
import { MAXIMUM, type MemberSpec, type Role } from "./plan.ts";
import { findQuestions, passOn } from "./questions.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import { interruptTurn } from "./turns.ts";

/** Safe in a path, a ref, a shell word and a message's header. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;
/** A file's name holds 255 bytes, with its ending. */
const NAME_BYTES = 240;

export function validateMembers(state: State, specs: MemberSpec[]): void {
  if (state.members.size + specs.length > MAXIMUM.members) {
    refuse(`A team can have at most ${MAXIMUM.members} members. Leave out "member", and tasks share a pool.`);
  }
  const names = new Set<string>();
  for (const { name, role } of specs) {
    const key = name.toLowerCase();
    if (!NAME.test(name) || new TextEncoder().encode(key).length > NAME_BYTES)
      refuse(`"${name}" cannot name a member. Use up to 64 letters, digits, "-" and "_".`);
    if (key === USER || key === RUNTIME) refuse(`The name "${name}" is reserved. Pick another.`);
    if (state.members.has(key) || names.has(key)) {
      refuse(
        `There is already a member "${findMember(state, name)?.name ?? name}". Give that member the work, or pick another name.`,
      );
    }
    if (getRole(state, role).leads === "team" && state.lead) refuse(`The team has a lead already: ${state.lead}.`);
    names.add(key);
  }
}

export function* spawnMember(state: State, spec: MemberSpec, draft?: Role): Rule {
  if (draft && state.roles.has(draft.name))
    refuse(`The role "${draft.name}" exists. Use it as it is, or draft another name.`);
  const roles = draft ? new Map(state.roles).set(draft.name, draft) : state.roles;
  validateMembers({ ...state, roles }, [spec]);
  if (draft) yield { type: "RoleDrafted", role: draft };
  yield { type: "MemberJoined", spec, hired: false };
}

export function* hire(state: State, role: string, squad?: string): Rule<Member> {
  const name = nextName(state, role);
  yield { type: "MemberJoined", spec: { name, role, squad }, hired: true };
  return getMember(state, name);
}

/** A hired member is named after its role. */
export function nextName(state: State, role: string, promised: string[] = []): string {
  const stem =
    role
      .replace(/[^\p{L}\p{N}_-]+/gu, "-")
      .replace(/^[-_]+/, "")
      .slice(0, 50) || "member";
  let number = (state.byRole.get(role)?.length ?? 0) + 1;
  const name = (): string => (number > 1 ? `${stem}-${number}` : stem);
  while (findMember(state, name()) || [USER, RUNTIME].includes(name().toLowerCase()) || promised.includes(name()))
    number++;
  return name();
}

export function* windDown(state: State, by: string, name: string): Rule {
  const member = getMember(state, name);
  if (member.name === by) refuse("You cannot wind yourself down. Report when the work is done.");
  if (member.assigned.size > 0) {
    refuse(
      `${member.name} still has tasks: ${listNames(member.assigned)}. Assign them to another member, or skip them, first.`,
    );
  }
  yield* interruptTurn(member, "interrupted");
  yield* relieve(state, member);
  for (const { duty } of [...(state.lanes.get(`member:${member.name}`) ?? [])]) {
    yield* withdrawOffers(state, getTask(state, duty.task), "review");
  }
  for (const question of findQuestions(state, ({ to }) => to === member.name)) yield* passOn(state, question);
  yield { type: "MemberRetired", member: member.name };
}
