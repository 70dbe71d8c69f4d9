import { getTask, listNames } from "../core/lookup.ts";
import { Refusal } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import { listIn, type Task } from "../core/task.ts";
import { type CompletionReport, readCompletionReport, writeCompletionReport } from "../formats/completion-report.ts";

import { landedPaths } from "../records/facts.ts";

/** Longer lists are summed up, so that what the lead reads does not grow with the squad. */
const NAMED = 4;

/** The leader gives the summary. The status, the files and the workers are the runtime's own knowledge. */
export function squadReport(state: State, task: Task): string {
  const children = task.children.map((id) => getTask(state, id));
  const undone = children.filter(({ status }) => status !== "completed");
  const written = asWritten(task.report?.summary ?? "");
  const files = landedPaths(children);
  const unfinished = listNames(
    undone.map(({ id }) => id),
    NAMED,
  );
  const explanation = undone.length > 0 ? `unfinished: ${unfinished}` : written?.explanation;
  return writeCompletionReport({
    task: task.spec.do.slice(0, 300),
    status: undone.length > 0 ? "PARTIAL" : (written?.status ?? "COMPLETE"),
    explanation,
    summary: written?.summary ?? task.report?.summary ?? "",
    artifacts: files.length > 0 ? [listNames(files.length > NAMED ? foldersOf(files) : files, NAMED)] : [],
    agents: agentsUsed(children),
    issues: [
      ...undone.slice(0, NAMED).flatMap(({ id, outcome }) => (outcome ? `${id}: ${outcome}` : [])),
      ...(written?.issues ?? []),
    ],
    recommendations: written?.recommendations ?? listIn(task, "openItems").map(String),
  });
}

function foldersOf(files: string[]): Set<string> {
  return new Set(files.map((file) => file.slice(0, file.lastIndexOf("/") + 1) || file));
}

/** Workers with unfinished tasks come first. */
function agentsUsed(children: Task[]): CompletionReport["agents"] {
  const completed = (tasks: Task[]): number => tasks.filter(({ status }) => status === "completed").length;
  const workers = [
    ...Map.groupBy(
      children.filter(({ member }) => member),
      ({ member = "" }) => member,
    ),
  ];
  workers.sort(([, one], [, other]) => other.length - completed(other) - (one.length - completed(one)));
  const others = workers.length > NAMED ? workers.splice(NAMED - 1) : [];
  if (others.length > 0) workers.push([`${others.length} others`, others.flatMap(([, tasks]) => tasks)]);
  return workers.map(([name, tasks]) => ({ name, did: `${completed(tasks)} of ${tasks.length} tasks` }));
}

/** A leader may report in the format itself, or in plain words. */
function asWritten(summary: string): CompletionReport | undefined {
  try {
    return readCompletionReport(summary);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
