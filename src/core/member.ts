import type { MemberSpec } from "./plan.ts";
import type { Spend } from "./spend.ts";
import type { Report } from "./task.ts";

export const USER = "user";
export const RUNTIME = "ropeteam";

/** What a member is there to do: a task, or one review of it. */
export interface Duty {
  task: string;
  /** The reviewing role. */
  review?: string;
}

export interface Message {
  id: string;
  /** A member, `USER` or `RUNTIME`. */
  from: string;
  text: string;
  /** How many members' messages led to this one, with no word from the user or the runtime between. */
  depth: number;
  /** It is the completion report of the squad that had this task. */
  completes?: string;
}

export interface Member extends MemberSpec {
  /** The runtime added it for tasks that name no member. */
  hired: boolean;
  retired: boolean;
  /** Unfinished tasks assigned to it. */
  assigned: Set<string>;
  duty?: Duty;
  /** Turns with the same key share a conversation. */
  conversation: string;
  /** It needs a turn, messages or not. */
  due: boolean;
  /** What its conversation has yet to hear. */
  unseen: { brief: boolean; feedback: boolean };
  inbox: Message[];
  /** The depth of the last message that it read. */
  depth: number;
  turn?: ActiveTurn;
  /** The user interrupted it: it waits for a message. */
  paused: boolean;
  /** What the user has allowed it to do once. */
  permitted: string[];
  crashes: number;
  /** It was reminded to report, or asked for its status, and has not reported since. */
  reminded: boolean;
  model?: string;
  spend: Spend;
}

export interface ActiveTurn {
  job: string;
  startedAt: number;
  /** What it has been given. All of it is given again if the turn does not end well. */
  heard: Member["unseen"];
  mail: Message[];
  report?: Report;
  priced: boolean;
}
