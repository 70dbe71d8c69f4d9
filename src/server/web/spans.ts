import type { Step } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import type { Stage, Task } from "../../core/task.ts";
import type { Phase, Span } from "./protocol.ts";

const PHASES: Record<Stage, Phase> = {
  preparing: "queued",
  working: "working",
  submitted: "gates",
  gates: "gates",
  landing: "landing",
  asking: "waiting",
  parent: "group",
};

/** How each task spent its time. The state holds only the present, so this is folded from the steps. */
export class Spans {
  readonly #byTask = new Map<string, Span[]>();
  /** Tasks whose phase can change without an event that names them. */
  readonly #underWay = new Set<string>();

  of(task: string): Span[] {
    return this.#byTask.get(task) ?? [];
  }

  add({ at, events }: Step, state: State): void {
    const asking = new Set(state.questions.values().map(({ task }) => task));
    const named = events.flatMap((event) => ("task" in event ? event.task : "duty" in event ? event.duty.task : []));
    for (const id of new Set([...this.#underWay, ...named])) {
      const phase = phaseOf(state.tasks.get(id), asking.has(id) || state.rest !== undefined);
      if (phase && phase !== "queued") this.#underWay.add(id);
      else this.#underWay.delete(id);
      const spans = this.of(id);
      const open = spans.at(-1)?.to === undefined ? spans.at(-1) : undefined;
      if (open?.phase === phase) continue;
      if (open) open.to = at;
      if (phase) spans.push({ phase, from: at });
      this.#byTask.set(id, spans);
    }
  }
}

function phaseOf(task: Task | undefined, heldUp: boolean): Phase | undefined {
  if (!task?.stage || (task.status !== "pending" && task.status !== "in_progress")) return undefined;
  const phase = PHASES[task.stage];
  return heldUp && phase !== "queued" ? "waiting" : phase;
}
