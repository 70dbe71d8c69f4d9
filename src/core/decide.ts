import { answerQuestion } from "./answers.ts";
import { addTasks, assignTask, claimTask, dropTask, proposeTasks, retryTask } from "./board.ts";
import { recordSight, type Sight } from "./browsing.ts";
import type { Rule } from "./events.ts";
import { pauseAtLimit, raiseLimits, tick } from "./limits.ts";
import { getMember, getTask } from "./lookup.ts";
import { addNote, readMail, sendMessage } from "./mail.ts";
import { type Message, RUNTIME, USER } from "./member.ts";
import { failJob, finishJob, type Outcome } from "./outcomes.ts";
import type { Budget, MemberSpec, Role, TaskSpec } from "./plan.ts";
import { dropQuestions, type Staffing } from "./questions.ts";
import { refuse } from "./refusal.ts";
import { report } from "./reports.ts";
import { askPermission, askUser, requestFiles, requestSpawn, submitPlan } from "./requests.ts";
import { spawnMember, windDown } from "./roster.ts";
import type { Usage } from "./spend.ts";
import type { State } from "./state.ts";
import { teamStatus } from "./status.ts";
import { noteSilence } from "./supervision.ts";
import type { Report } from "./task.ts";
import { cutTurnShort, endTurn, interruptTurn } from "./turns.ts";
import { type ClusterNews, noteCluster } from "./workers.ts";

/** The user, or a member in one particular turn. Only whoever sits in a seat can call between its turns. */
export interface Caller {
  name: string;
  turn?: string;
}

/** What a member or the user asks for. */
export type Action =
  | { type: "report"; report: Report }
  | { type: "sendMessage"; to: string; text: string }
  | { type: "readMail" }
  | { type: "endTurn" }
  | { type: "addNote"; task: string; text: string }
  | { type: "addTasks"; tasks: TaskSpec[] }
  | { type: "claimTask"; task: string }
  | { type: "assignTask"; task: string; member: string }
  | { type: "retryTask"; task: string; guidance: string }
  | { type: "skipTask"; task: string; reason: string }
  | { type: "spawnMember"; spec: MemberSpec; draft?: Role }
  | { type: "windDown"; member: string }
  | { type: "answer"; question: string; text: string }
  | { type: "askUser"; question: string }
  | { type: "askPermission"; action: string }
  | { type: "submitPlan"; plan: string }
  | { type: "requestFiles"; paths: string[]; reason: string }
  | { type: "requestSpawn"; staffing: Staffing; written: string; digest?: string }
  | { type: "interrupt"; member: string }
  | { type: "raiseLimits"; budget: Partial<Budget> }
  | { type: "setDelegateMode"; delegate: boolean };

export type Command =
  | (Action & { by: Caller })
  | { type: "formTeam" | "resume" | "stop" | "tick" }
  | { type: "finishJob"; job: string; outcome: Outcome }
  | { type: "failJob"; job: string; error: string }
  | { type: "recordUsage"; member: string; usage: Usage }
  | ({ type: "noteCluster" } & ClusterNews)
  | { type: "recordSight"; member: string; sight: Sight }
  | { type: "noteSilence"; member: string; times: number; progress: string };

export type Reply = string | Message[] | undefined;

export function* decide(state: State, command: Command): Rule<Reply> {
  if ("by" in command) return yield* act(state, command);
  switch (command.type) {
    case "formTeam":
      yield* addTasks(state, state.plan.tasks, RUNTIME, undefined, state.plan.members);
      for (const squad of state.plan.squads) yield { type: "SquadFormed", squad };
      break;
    case "resume":
      yield* dropQuestions(state, ({ kind }) => kind === "fault" || kind === "startup");
      yield { type: "TeamResumed" };
      break;
    case "stop": {
      const status = teamStatus(state);
      yield { type: "TeamRested", status: status === "running" ? "stopped" : status };
      for (const member of [...state.working]) yield* cutTurnShort(state, member);
      break;
    }
    case "tick":
      yield* tick(state);
      break;
    case "finishJob":
      yield* finishJob(state, command.job, command.outcome);
      break;
    case "failJob":
      yield* failJob(state, command.job, command.error);
      break;
    case "recordUsage": {
      const member = getMember(state, command.member);
      yield { type: "UsageRecorded", member: member.name, usage: command.usage };
      if (member.turn && !member.turn.report) yield* pauseAtLimit(state, member.role, ["usd", "tokens"]);
      break;
    }
    case "noteCluster":
      yield* noteCluster(state, command);
      break;
    case "recordSight":
      yield* recordSight(getMember(state, command.member), command.sight);
      break;
    case "noteSilence":
      yield* noteSilence(state, getMember(state, command.member), command.times, command.progress);
      break;
  }
  return undefined;
}

function* act(state: State, action: Action & { by: Caller }): Rule<Reply> {
  const by = action.by.name;
  if (by !== USER && getMember(state, by).turn?.job !== action.by.turn)
    refuse("That turn is over, so this call does not count. Stop now.");
  switch (action.type) {
    case "report":
      return yield* report(state, getMember(state, by), action.report);
    case "sendMessage":
      return yield* sendMessage(state, by, action.to, action.text);
    case "readMail":
      return yield* readMail(getMember(state, by));
    case "endTurn":
      yield* endTurn(state, getMember(state, by));
      return "The turn is over.";
    case "askUser":
      return yield* askUser(state, getMember(state, by), action.question);
    case "askPermission":
      return yield* askPermission(state, getMember(state, by), action.action);
    case "submitPlan":
      return yield* submitPlan(state, getMember(state, by), action.plan);
    case "requestFiles":
      return yield* requestFiles(state, getMember(state, by), action.paths, action.reason);
    case "requestSpawn":
      return yield* requestSpawn(state, getMember(state, by), action);
    case "addNote":
      yield* addNote(state, by, getTask(state, action.task), action.text);
      return "Noted.";
    case "addTasks":
      yield* proposeTasks(state, by, action.tasks);
      return `Added ${action.tasks.map(({ id }) => id).join(", ")}. Each starts by itself when its dependencies have landed.`;
    case "claimTask":
      yield* claimTask(state, by, action.task);
      return `Task ${action.task} is yours. Its brief and files come in a turn of its own, so do not start it now.`;
    case "assignTask":
      yield* assignTask(state, by, action.task, action.member);
      return `Task ${action.task} goes to ${action.member}.`;
    case "retryTask":
      yield* retryTask(state, by, action.task, action.guidance);
      return `Task ${action.task} is open again.`;
    case "skipTask":
      yield* dropTask(state, by, action.task, action.reason);
      return `Task ${action.task} is dropped.`;
    case "spawnMember":
      yield* spawnMember(state, action.spec, action.draft);
      return `${action.spec.name} has joined, and starts with its first task or message.`;
    case "windDown":
      yield* windDown(state, by, action.member);
      return `${action.member} is wound down.`;
    case "answer":
      yield* answerQuestion(state, by, action.question, action.text);
      return `Answered ${action.question}.`;
    case "interrupt":
      yield* interruptTurn(getMember(state, action.member), "paused");
      return `${action.member} is interrupted, and goes on with its next message.`;
    case "raiseLimits":
      yield* raiseLimits(state, action.budget);
      return "The limits are changed.";
    case "setDelegateMode":
      yield { type: "DelegateModeSet", delegate: action.delegate };
      return action.delegate ? "The lead only coordinates." : "The lead may work itself.";
  }
}
