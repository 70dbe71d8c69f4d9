import type { Event, Step, TeamEvent } from "./events.ts";
import { evolveLine } from "./evolve-line.ts";
import { evolveMember } from "./evolve-member.ts";
import { evolveTask } from "./evolve-task.ts";
import type { Job } from "./jobs.ts";
import { getLine, getTask } from "./lookup.ts";
import { USER } from "./member.ts";
import type { State } from "./state.ts";
import { withoutConductor } from "./workers.ts";

export function replay(state: State, { at, events }: Step): void {
  moveClock(state, at);
  for (const event of events) evolve(state, event);
}

export function moveClock(state: State, at: number): void {
  const { now, worked } = state.clock;
  const busy = state.rest === undefined && state.jobs.size > 0;
  state.clock = { now: at, worked: worked + (busy ? Math.max(0, at - now) : 0) };
  // The machine's clock was set back between two conductors. A provider's wait must not grow by as much.
  if (at < now) state.waits = new Map([...state.waits].map(([agent, until]) => [agent, until - (now - at)]));
}

/** Folds one event into the state, in place: a copy would cost as much as the team's whole history. */
export function evolve(state: State, event: Event): void {
  state.seq++;
  evolveTask(state, event);
  evolveMember(state, event);
  evolveLine(state, event);
  evolveTeam(state, event);
}

function evolveTeam(state: State, event: Event): void {
  switch (event.type) {
    case "TeamResumed":
      state.rest = undefined;
      return;
    case "TeamRested":
      state.rest = event.status;
      state.hindrance = undefined;
      for (const [name, worker] of state.workers) state.workers.set(name, withoutConductor(worker));
      return;
    case "WorkerSeen":
      state.workers.set(event.worker.name, event.worker);
      return;
    case "ClusterHindered":
      state.hindrance = event.hindrance;
      return;
    case "RoleDrafted":
      state.roles.set(event.role.name, event.role);
      return;
    case "SquadFormed":
      state.squads.set(event.squad.name, event.squad);
      return;
    case "JobRequested":
      state.jobs.set(event.job.id, event.job);
      noteJob(state, event.job, event.job.id);
      return;
    case "JobEnded":
      noteJob(state, state.jobs.get(event.job), undefined);
      state.jobs.delete(event.job);
      return;
    case "TrialEnded":
      endTrial(state, event);
      return;
    case "QuestionAsked":
      state.asked++;
      state.questions.set(event.question.id, event.question);
      return;
    case "QuestionPassedOn": {
      const question = state.questions.get(event.question);
      if (question) state.questions.set(question.id, { ...question, to: event.to });
      return;
    }
    case "QuestionClosed":
      state.questions.delete(event.question);
      if (event.decision) state.decisions.push(event.decision);
      stir(state);
      return;
    case "TasksAdded":
    case "TaskReopened":
    case "TaskSkipped":
      stir(state);
      return;
    case "LimitsRaised":
      state.raised.set(event.role, { ...state.raised.get(event.role), ...event.budget });
      return;
    case "DelegateModeSet":
      state.plan = { ...state.plan, delegate: event.delegate };
      return;
    case "RateLimited":
      state.waits.set(event.agent, event.until);
      return;
    case "WaitEnded":
      state.waits.delete(event.agent);
      return;
  }
}

/** A team at rest that is given something to do is no longer failed or complete. */
function stir(state: State): void {
  if (state.rest === undefined || state.rest === "planned") return;
  state.rest = [...state.questions.values()].some(({ to }) => to === USER) ? "waiting" : "stopped";
}

function noteJob(state: State, job: Job | undefined, id: string | undefined): void {
  if (!job || job.kind === "turn") return;
  const owner = job.kind === "check" ? job.trial.owner : job;
  if ("task" in owner) getTask(state, owner.task).job = id;
  else getLine(state, owner.repo)[job.kind === "publish" ? "publishing" : "job"] = id;
}

function endTrial(state: State, { owner, results }: Extract<TeamEvent, { type: "TrialEnded" }>): void {
  if ("task" in owner) {
    const { attempt } = getTask(state, owner.task);
    if (attempt) attempt.trials[owner.name] = results;
    return;
  }
  const line = getLine(state, owner.repo);
  if (owner.name === "baseline") line.baseline = results;
  else if (line.batch) line.batch.trials[owner.name] = results;
}
