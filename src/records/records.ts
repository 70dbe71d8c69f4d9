// The files that the runtime itself writes, in the commit that lands a task.
import type { Entry } from "../core/plan.ts";
import type { State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { decisionRecord } from "../formats/notes/decision-record.ts";
import { appendLearnings, LEARNINGS_FILE } from "../formats/notes/learnings.ts";
import { statusNote } from "../formats/notes/status-note.ts";
import { dateOf, decisionOf, learningsOf, statusOf } from "./facts.ts";
import { teamDocuments } from "./team-documents.ts";

export type Read = (path: string) => Promise<string | undefined>;

export async function recordsOf(state: State, tasks: Task[], readLanded: Read): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  const read: Read = async (path) => files[path] ?? readLanded(path);
  for (const task of tasks) {
    for (const entry of task.spec.records ?? []) Object.assign(files, await filesFor(state, task, entry, read));
  }
  return files;
}

async function filesFor(state: State, task: Task, entry: Entry, read: Read): Promise<Record<string, string>> {
  const { artifacts, team } = state.plan;
  const date = dateOf(state);
  switch (entry.kind) {
    case "file":
      return { [entry.path]: entry.text };
    case "tick":
      return (await import("../formats/specweave/tick.ts")).tickIncrement(read, entry.increment, entry.task);
    case "status-note":
      return { [`${artifacts}/status/${date}-${team}.md`]: statusNote(statusOf(state, task)) };
    case "learnings": {
      const learnings = learningsOf(state);
      return learnings.length > 0
        ? { [LEARNINGS_FILE]: appendLearnings(await read(LEARNINGS_FILE), learnings, date) }
        : {};
    }
    case "decision-record": {
      const debates = [...state.tasks.values()].filter(({ spec, status }) => spec.debate && status === "completed");
      const text = debates.map((debate) => decisionRecord(decisionOf(state, debate))).join("\n");
      return text ? { [`${artifacts}/decisions/${date}-${team}.md`]: text } : {};
    }
    case "team-index":
      return teamDocuments(state, entry, read);
  }
}
