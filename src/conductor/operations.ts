// Every operation, once. MCP, the built-in agent, `ropeteam tool`, HTTP and the library all come from this table.

import { z } from "zod";
import { boardFor } from "../briefs/board.ts";
import { quote } from "../briefs/quote.ts";
import type { Action } from "../core/decide.ts";
import { findMember, getMember, getRole } from "../core/lookup.ts";
import { type Member, USER } from "../core/member.ts";
import { FOLLOW_UP_REVIEWS } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { needsHelp, resultSchema } from "../core/reports.ts";
import type { State } from "../core/state.ts";
import { id, listOf, parseInput, parseResult, reportInput, taskInput, text } from "./inputs.ts";
import { debateOf, draftedRole, spawnOf, taskOf } from "./staffing.ts";

/** A `worker` is any member that leads nothing. */
export type Audience = "user" | "lead" | "squad-leader" | "worker";

export interface Operation<Input extends z.ZodType = z.ZodType, Who extends Audience = Audience> {
  description: string;
  who: Who[];
  input: Input;
  /** Gives the action for the core to decide, or the answer itself when nothing changes. */
  handle(input: z.output<Input>, state: State, caller: string): Action | string;
}

const operation = <Input extends z.ZodType, Who extends Audience>(
  definition: Operation<Input, Who>,
): Operation<Input, Who> => definition;

const MEMBERS: Exclude<Audience, "user">[] = ["lead", "squad-leader", "worker"];
const EVERYONE: Audience[] = ["user", ...MEMBERS];
const IN_CHARGE: Audience[] = ["user", "lead", "squad-leader"];
const amount = z.number().positive().optional();

const OPERATIONS = {
  report: operation({
    description:
      "Hand in your work, or say that you cannot go on. Call it last. The summary goes to whoever builds on your work.",
    who: MEMBERS,
    input: reportInput,
    handle(given, state, caller) {
      const misplaced = Array.isArray(given.result?.findings) && !given.findings?.length;
      const report = misplaced
        ? parseInput("The report", reportInput, { ...given, findings: given.result?.findings })
        : given;
      const member = getMember(state, caller);
      const schema = member.duty && !needsHelp(report) ? resultSchema(state, member) : undefined;
      return { type: "report", report: schema ? { ...report, result: parseResult(schema, report.result) } : report };
    },
  }),
  send_message: operation({
    description: 'Message a teammate by name, or all with "*". It wakes them, so send only what they need.',
    who: EVERYONE,
    input: z.object({ to: z.string(), text }),
    handle: ({ to, text }) => ({ type: "sendMessage", to: to.trim().replace(/^@/, ""), text }),
  }),
  list_tasks: operation({
    description: "List the team's tasks.",
    who: EVERYONE,
    input: z.object({}),
    handle: (_, state, caller) => boardFor(state, findMember(state, caller)) || "There are no tasks yet.",
  }),
  add_note: operation({
    description: "Keep a note on a task (default: yours). It survives a restart.",
    who: EVERYONE,
    input: z.object({ text, task: id.optional() }),
    handle: ({ text, task }, state, caller) => ({
      type: "addNote",
      task: task ?? findMember(state, caller)?.duty?.task ?? refuse("Say which task the note is for."),
      text,
    }),
  }),
  claim_task: operation({
    description: "Take a free task, to do next.",
    who: ["worker"],
    input: z.object({ task: id }),
    handle: ({ task }) => ({ type: "claimTask", task }),
  }),
  hand_over: operation({
    description: "Give your task, with your work so far, to a teammate.",
    who: ["worker"],
    input: z.object({ to: z.string() }),
    handle: ({ to }, state, caller) => {
      const { duty } = getMember(state, caller);
      return duty && !duty.review
        ? { type: "assignTask", task: duty.task, member: to }
        : refuse("You have no task of your own to hand over.");
    },
  }),
  request_file: operation({
    description: "Ask to change files outside your scope.",
    who: ["worker"],
    input: z.object({ paths: listOf(text), reason: text }),
    handle: (input) => ({ type: "requestFiles", ...input }),
  }),
  submit_plan: operation({
    description: 'Ask for approval of your plan. Only if your brief says "Plan first".',
    who: ["worker"],
    input: z.object({ plan: text }),
    handle: ({ plan }) => ({ type: "submitPlan", plan }),
  }),
  add_tasks: operation({
    description:
      "Add tasks. Each starts by itself, with the results of those that it comes after, and lands only through its gates.",
    who: IN_CHARGE,
    input: z.object({ tasks: z.array(taskInput).min(1) }),
    handle: ({ tasks }, state) => ({ type: "addTasks", tasks: tasks.map((task) => taskOf(state, task)) }),
  }),
  assign_task: operation({
    description: "Give a task to a member, with any work done so far.",
    who: IN_CHARGE,
    input: z.object({ task: id, member: z.string() }),
    handle: (input) => ({ type: "assignTask", ...input }),
  }),
  retry_task: operation({
    description: "Reopen a failed task, with its work and your guidance.",
    who: IN_CHARGE,
    input: z.object({ task: id, guidance: z.string().optional() }),
    handle: ({ task, guidance = "" }) => ({ type: "retryTask", task, guidance }),
  }),
  skip_task: operation({
    description: "Drop a task that the goal no longer needs. Its dependants go on without it.",
    who: IN_CHARGE,
    input: z.object({ task: id, reason: text }),
    handle: (input) => ({ type: "skipTask", ...input }),
  }),
  answer: operation({
    description: 'Settle a question that was put to you. To approve a plan or a request, start with "approve".',
    who: IN_CHARGE,
    input: z.object({ question: id.describe("Its id, such as q1."), text }),
    handle: (input) => ({ type: "answer", ...input }),
  }),
  read_question: operation({
    description: "Read the whole of a question that came as a digest.",
    who: ["lead"],
    input: z.object({ question: id }),
    handle({ question }, state, caller) {
      const open = state.questions.get(question);
      return open?.to === caller
        ? quote(open.member ?? question, open.text)
        : refuse(`No question "${question}" is open for you.`);
    },
  }),
  spawn_member: operation({
    description:
      "Add a named member, who keeps one conversation across tasks. For a role that does not exist, give a prompt.",
    who: ["user", "lead"],
    input: z.strictObject({
      name: z.string(),
      role: z.string(),
      purpose: text.optional(),
      agent: z.string().optional().describe("claude, codex, gemini, opencode or builtin. Default: the role's."),
      model: z.string().optional(),
      effort: z.string().optional(),
      prompt: text.optional().describe("Drafts the role: its job, its limits and its standards."),
      writes: z
        .enum(["code", "documents", "nothing"])
        .optional()
        .describe("What a drafted role may land. Default: code."),
    }),
    handle({ name, role, purpose, prompt, writes, ...player }, state, caller) {
      if (caller !== USER && /^(exec|acp):/.test(player.agent ?? ""))
        refuse("Only the user can name a command as an agent. Leave out agent.");
      const draft = prompt === undefined ? undefined : draftedRole(state, role, prompt, writes);
      return { type: "spawnMember", spec: { name, role, purpose, player }, draft };
    },
  }),
  wind_down: operation({
    description: "Stop a member that is no longer needed.",
    who: ["user", "lead"],
    input: z.object({ member: z.string() }),
    handle: ({ member }) => ({ type: "windDown", member }),
  }),
  start_debate: operation({
    description: "Have debaters argue a close, costly choice. The outcome comes back as a task's result.",
    who: ["user", "lead"],
    input: z.object({
      question: text,
      options: listOf(text).optional(),
      members: listOf(z.string()).optional().describe("Two or more members. Default: three new debaters."),
      positions: listOf(text).optional().describe("What each is to argue for, in order."),
    }),
    handle: (input, state) => ({ type: "addTasks", tasks: [debateOf(state, input)] }),
  }),
  ask_user: operation({
    description: "Ask the user what only they can decide. The answer wakes you.",
    who: ["lead"],
    input: z.object({ question: text }),
    handle: ({ question }) => ({ type: "askUser", question }),
  }),
  request_spawn: operation({
    description: "Ask the lead for your squad's workers and tasks.",
    who: ["squad-leader"],
    input: z.object({ request: text.describe("The whole SPAWN REQUEST.") }),
    handle: ({ request }, state, caller) => spawnOf(state, getMember(state, caller), request),
  }),
  interrupt: operation({
    description: "Stop a member's turn. It goes on with its next message.",
    who: ["user"],
    input: z.object({ member: z.string() }),
    handle: ({ member }) => ({ type: "interrupt", member }),
  }),
  set_limits: operation({
    description: "Change the team's limits. A paused team goes on if they allow it.",
    who: ["user"],
    input: z.strictObject({
      usd: amount,
      tokens: amount,
      turns: amount,
      seconds: amount,
      agents: z.int().positive().optional(),
    }),
    handle: (budget) => ({ type: "raiseLimits", budget }),
  }),
  set_delegate_mode: operation({
    description: "Whether the lead only coordinates.",
    who: ["user"],
    input: z.object({ delegate: z.boolean() }),
    handle: ({ delegate }) => ({ type: "setDelegateMode", delegate }),
  }),
  follow_up: operation({
    description: "Add a task for an engineer, with the reviews that its diff calls for.",
    who: ["user"],
    input: z.object({ id, do: text, repo: z.string().optional() }),
    handle: (task) => ({
      type: "addTasks",
      tasks: [{ ...task, after: [], role: "engineer", review: FOLLOW_UP_REVIEWS }],
    }),
  }),
  sync: operation({
    description: "Merge a commit of the base branch into the team branch, through the landing queue.",
    who: ["user"],
    input: z.object({ commit: z.string().regex(/^[0-9a-f]{40,64}$/), repo: z.string().optional() }),
    handle: ({ commit, repo }, state) => ({
      type: "addTasks",
      tasks: [
        {
          id: `sync-${commit.slice(0, 7)}${state.tasks.has(`sync-${commit.slice(0, 7)}`) ? `-${state.seq}` : ""}`,
          do: "Merge the base branch's newer commits.",
          after: [],
          role: "engineer",
          merge: commit,
          repo,
        },
      ],
    }),
  }),
};

export type OperationName = keyof typeof OPERATIONS;

/** What each of the user's operations takes. */
export type UserOperations = {
  [Name in OperationName as "user" extends (typeof OPERATIONS)[Name]["who"][number] ? Name : never]: z.output<
    (typeof OPERATIONS)[Name]["input"]
  >;
};

export function audienceOf(state: State, member: Member | undefined): Audience {
  if (!member) return "user";
  const { leads } = getRole(state, member.role);
  return leads === "team" ? "lead" : leads === "squad" ? "squad-leader" : "worker";
}

export function operationsFor(audience: Audience): [string, Operation][] {
  return Object.entries<Operation>(OPERATIONS).filter(([, { who }]) => who.includes(audience));
}
