// What the journal knows of a cluster. It is for people to see: no rule depends on it.
import type { Rule } from "./events.ts";
import type { State } from "./state.ts";

export interface Worker {
  name: string;
  /** A `draining` worker finishes what it runs and takes nothing new. A `lost` one died or was cut off. */
  status: "up" | "draining" | "left" | "lost";
  /** How many turns it runs at once. */
  slots: number;
  /** Its turns, of any team. */
  busy: number;
  agents: string[];
  /** At most half a minute behind, while it is up. */
  lastSeen: number;
}

export interface ClusterNews {
  /** Those that have changed. */
  workers: Worker[];
  /** Why work is waiting for a worker, with the remedy. */
  hindrance?: string;
}

export function* noteCluster(state: State, { workers, hindrance }: ClusterNews): Rule {
  for (const worker of workers)
    yield { type: "WorkerSeen", worker, changed: state.workers.get(worker.name)?.status !== worker.status };
  if (hindrance !== state.hindrance) yield { type: "ClusterHindered", hindrance };
}

/** The workers that served a conductor serve nobody once it has gone. */
export function withoutConductor(worker: Worker): Worker {
  return { ...worker, busy: 0, status: worker.status === "lost" ? "lost" : "left" };
}
