import { untriedBecause } from "../core/browsing.ts";
import type { Event } from "../core/events.ts";
import { getTask } from "../core/lookup.ts";
import { RUNTIME, USER } from "../core/member.ts";
import type { State } from "../core/state.ts";

/** Something that happened, in a line. The text may hold an agent's words, and must be made safe for where it goes. */
export interface Progress {
  tone: "plain" | "good" | "bad" | "attention";
  subject: string;
  text: string;
}

const WORKER_NEWS = {
  draining: "finishes its work, and takes no more",
  left: "has left",
  lost: "is lost; its work goes on from the last snapshot",
};

const firstLine = (text: string): string => {
  const line = text.trim().split("\n", 1)[0] ?? "";
  return line.length > 160 ? `${line.slice(0, 160)}…` : line;
};

/** Nothing for the events that a person need not hear of. */
export function progressOf(event: Event, state: State): Progress | undefined {
  const say = (tone: Progress["tone"], subject: string, text: string): Progress => ({ tone, subject, text });
  switch (event.type) {
    case "JobRequested": {
      const trial = event.job.kind === "check" ? event.job.trial : undefined;
      return trial?.owner.name === "baseline" && !trial.failedOnce
        ? say("plain", "base", `running ${trial.checks[0]?.command}`)
        : undefined;
    }
    case "CheckPassed":
      return event.evidence.verdict === "flaky"
        ? say("attention", event.evidence.name, "is flaky: it failed, then passed")
        : undefined;
    case "TasksAdded":
      return event.by === RUNTIME
        ? undefined
        : say("plain", event.by, `added ${firstLine(event.tasks.map(({ id }) => id).join(", "))}`);
    case "DutyTaken":
      return say("plain", event.duty.task, event.duty.review ? `${event.member} reviews` : `${event.member} starts`);
    case "TaskSubmitted":
      return (
        event.report && say("plain", event.task, `reports ${event.report.status}: ${firstLine(event.report.summary)}`)
      );
    case "TaskSentBack":
      return say(
        event.feedback.kind === "guidance" ? "plain" : "bad",
        event.task,
        `sent back: ${event.feedback.title}`,
      );
    case "TaskReviewed": {
      const untried = event.approved && untriedBecause(state, getTask(state, event.task), event.role);
      if (untried)
        return say("attention", event.task, `${event.role} did not try it in a browser. ${firstLine(untried)}`);
      const open = event.findings
        .filter(({ status }) => status === "open")
        .map(({ severity, title }) => `${severity}: ${title}`);
      return say(
        event.approved ? "good" : "bad",
        event.task,
        `${event.role} ${event.approved ? "approves" : "objects"}${open.length > 0 ? ` (${firstLine(open.join("; "))})` : ""}`,
      );
    }
    case "TaskCompleted":
      return say("good", event.task, completion(state, event.task));
    case "TaskFailed":
      return say("bad", event.task, `failed: ${firstLine(event.reason)}`);
    case "TaskSkipped":
      return say("plain", event.task, `skipped: ${firstLine(event.reason)}`);
    case "MessageSent": {
      const { from, text } = event.message;
      return from === RUNTIME
        ? undefined
        : say("plain", from, `to ${firstLine(event.to.join(", "))}: ${firstLine(text)}`);
    }
    case "TurnEnded":
      return event.how === "crashed" ? say("bad", event.member, `crashed: ${firstLine(event.error ?? "")}`) : undefined;
    case "MemberReminded":
      return say("plain", event.member, "is reminded to report");
    case "MemberRetired":
      return say("plain", event.member, "is wound down");
    case "QuestionAsked": {
      const { id, to, text } = event.question;
      return to === USER
        ? say("attention", id, `needs you: ${firstLine(text)}`)
        : say("plain", id, `for ${to}: ${firstLine(text)}`);
    }
    case "QuestionPassedOn":
      return say(
        event.to === USER ? "attention" : "plain",
        event.question,
        `goes to ${event.to === USER ? "you" : event.to}: ${firstLine(state.questions.get(event.question)?.text ?? "")}`,
      );
    case "QuestionClosed":
      return (
        event.decision &&
        say("plain", event.question, `answered by ${event.decision.by}: ${firstLine(event.decision.answer)}`)
      );
    case "WorkerSeen": {
      const { name, status, slots, agents } = event.worker;
      const text = status === "up" ? `joins as a worker (slots: ${slots}; ${agents.join(", ")})` : WORKER_NEWS[status];
      return event.changed ? say(status === "lost" ? "attention" : "plain", name, text) : undefined;
    }
    case "ClusterHindered":
      return event.hindrance === undefined ? undefined : say("attention", "cluster", event.hindrance);
    case "RateLimited":
      return say(
        "attention",
        event.agent,
        `is rate-limited, and goes on at ${new Date(event.until).toLocaleTimeString()}: ${firstLine(event.error)}`,
      );
    default:
      return undefined;
  }
}

function completion(state: State, id: string): string {
  const task = state.tasks.get(id);
  if (task?.spec.red) return "its tests fail, as they must; held until they pass";
  if (!task?.landed) return task?.spec.hold ? "held, to land with its dependant" : "completed";
  if (task.landed.commit === task.from) return "completed, with nothing to change";
  const checks = task.landed.checks.map(({ name, verdict }) => `${name} ${verdict}`).join(", ");
  return `landed as ${task.landed.commit.slice(0, 7)} (${checks || "unchecked"})`;
}
