import { advanceBaseline } from "./baseline.ts";
import { type Command, decide, type Reply } from "./decide.ts";
import { dispatch } from "./dispatch.ts";
import type { Event, Rule } from "./events.ts";
import { evolve, moveClock } from "./evolve.ts";
import { advanceLine } from "./landing.ts";
import { getTask } from "./lookup.ts";
import { Refusal } from "./refusal.ts";
import type { State } from "./state.ts";
import { supervise } from "./supervision.ts";
import { advanceTask } from "./tasks.ts";

/**
 * Decides a command and everything that follows from it, and folds the events into `state`. After a `Refusal` the
 * state is as it was. After any other error it is not to be used again: replay the journal.
 */
export function step(state: State, command: Command, now: number): { events: Event[]; reply: Reply } {
  const { clock, waits } = state;
  const events: Event[] = [];
  const agenda = new Set<string>();
  function run<Result>(rule: Rule<Result>): Result {
    for (let next = rule.next(); ; next = rule.next()) {
      if (next.done) return next.value;
      for (const id of touchedBy(state, next.value)) agenda.add(id);
      evolve(state, next.value);
      events.push(next.value);
    }
  }
  moveClock(state, now);
  try {
    const reply = run(decide(state, command));
    if (events.length > 0 && state.rest !== "planned") run(settle(state, agenda));
    return { events, reply };
  } catch (error) {
    if (error instanceof Refusal && events.length > 0)
      throw new Error("A rule refused after it had acted.", { cause: error });
    throw error;
  } finally {
    if (events.length === 0) Object.assign(state, { clock, waits });
  }
}

function* settle(state: State, agenda: Set<string>): Rule {
  for (let seq = -1; seq !== state.seq; ) {
    seq = state.seq;
    for (const id of agenda) {
      agenda.delete(id);
      yield* advanceTask(state, getTask(state, id));
    }
    for (const line of state.lines.values()) yield* line.open ? advanceLine(state, line) : advanceBaseline(state, line);
    // Members are started only once every task has had its say, so that the most urgent goes first.
    if (seq === state.seq) yield* dispatch(state);
    if (seq === state.seq) yield* supervise(state);
  }
}

/** The tasks that may be able to move after the event. */
function touchedBy(state: State, event: Event): Iterable<string> {
  switch (event.type) {
    case "LineOpened":
      return state.tasks.keys();
    case "TasksAdded":
      return event.tasks.map(({ id }) => id);
    case "TrialEnded":
      return "task" in event.owner ? [event.owner.task] : [];
    case "OfferWithdrawn":
      return [event.duty.task];
    case "QuestionClosed": {
      const task = state.questions.get(event.question)?.task;
      return task === undefined ? [] : [task];
    }
    case "TaskCompleted":
    case "TaskSkipped":
    case "TaskFailed": {
      const { parent, dependants } = getTask(state, event.task);
      return parent === undefined ? dependants : [...dependants, parent];
    }
    default:
      return "task" in event ? [event.task] : [];
  }
}
