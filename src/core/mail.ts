import { checkSealed } from "./debate.ts";
import type { Rule } from "./events.ts";
import { findMember, getMember } from "./lookup.ts";
import { type Member, type Message, RUNTIME, USER } from "./member.ts";
import { MAXIMUM } from "./plan.ts";
import { refuse } from "./refusal.ts";
import { hire } from "./roster.ts";
import { checkNote, checkRoute, hearsBroadcast } from "./routing.ts";
import type { State } from "./state.ts";
import type { Task } from "./task.ts";

/** Stores a message for members that may be reached, and gives its id. */
export function* deliver(
  state: State,
  from: string,
  to: string[],
  text: string,
  more: Partial<Message> = {},
): Rule<string> {
  const id = `m${state.sent + 1}`;
  yield { type: "MessageSent", message: { id, from, text, depth: 0, ...more }, to };
  return id;
}

/** Marks every line as somebody else's words, inside a notice of the runtime's. */
export function quoted(text: string): string {
  return text.trim().replace(/^/gm, "> ");
}

export function* notify(state: State, to: string, text: string): Rule {
  yield* deliver(state, RUNTIME, [to], text);
}

export function* sendMessage(state: State, from: string, to: string, text: string): Rule<string> {
  const sender = from === USER ? undefined : getMember(state, from);
  if (sender) checkSender(state, sender, to);
  const onCall = to.toLowerCase() === "researcher" && !findMember(state, to) && state.roles.has("researcher");
  const recipients = onCall ? [yield* hire(state, "researcher")] : recipientsOf(state, sender, to);
  if (sender && !onCall) checkSealed(state, sender, recipients);
  const swamped = recipients.find(
    ({ inbox }) => inbox.length >= MAXIMUM.inbox || lengthOf(inbox) + text.length > MAXIMUM.inboxBytes,
  );
  if (swamped) refuse(`${swamped.name} has too much unread mail. Send no more until it has read it.`);
  const names = recipients.map(({ name }) => name);
  const id = yield* deliver(state, from, names, text, { depth: sender ? sender.depth + 1 : 0 });
  return `Sent ${id} to ${names.join(", ")}.`;
}

export function* addNote(state: State, by: string, task: Task, text: string): Rule {
  checkNote(state, by, task);
  if (task.notes.length >= MAXIMUM.notes || lengthOf(task.notes) + text.length > MAXIMUM.notesBytes)
    refuse(`Task ${task.id} has no room for this note. Keep it in a file, or send it as a message.`);
  yield { type: "TaskNoted", task: task.id, by, text };
}

function lengthOf(all: { text: string }[]): number {
  return all.reduce((sum, { text }) => sum + text.length, 0);
}

function checkSender(state: State, sender: Member, to: string): void {
  if (to.toLowerCase() === USER) refuse("To ask the user, report NEEDS_CONTEXT with your question as the summary.");
  if (sender.depth >= state.plan.limits.exchanges) {
    refuse(`This exchange has run for ${sender.depth} messages. Decide with what you have, or report BLOCKED.`);
  }
  checkSealed(state, sender, []);
}

function recipientsOf(state: State, sender: Member | undefined, to: string): Member[] {
  if (to !== "*") {
    const member = getMember(state, to === "lead" ? (state.lead ?? to) : to);
    if (member.retired) refuse(`${member.name} has been wound down. Message another member.`);
    if (member === sender) refuse("That is you. To keep something for later, use add_note.");
    if (sender) checkRoute(state, sender, member);
    return [member];
  }
  const hears = (member: Member): boolean => !sender || hearsBroadcast(state, sender, member);
  // Waking members whose work is over would cost a model call each, for nothing.
  const involved = ({ duty, assigned, hired, turn, spend, name }: Member): boolean =>
    duty !== undefined ||
    turn !== undefined ||
    assigned.size > 0 ||
    name === state.lead ||
    (!hired && spend.turns === 0);
  const members = [...state.members.values()].filter(
    (each) => each !== sender && !each.retired && involved(each) && hears(each),
  );
  return members.length > 0 ? members : refuse("Nobody that you can reach is at work. Carry on without the broadcast.");
}

export function* readMail(member: Member): Rule<Message[]> {
  const mail = member.turn ? [...member.inbox] : [];
  if (mail.length > 0) yield { type: "MailRead", member: member.name, count: mail.length };
  return mail;
}
