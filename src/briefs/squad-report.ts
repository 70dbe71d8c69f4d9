import { getTask, listNames } from "../core/lookup.ts";
import { Refusal } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import { listIn, type Task } from "../core/task.ts";
import { type CompletionReport, readCompletionReport, writeCompletionReport } from "../formats/completion-report.ts";

/** The leader gives the summary. The status, the files and the workers are the runtime's own knowledge. */
export function squadReport(state: State, task: Task): string {
  const children = task.children.map((id) => getTask(state, id));
  const undone = children.filter(({ status }) => status !== "completed");
  const written = asWritten(task.report?.summary ?? "");
  const files = new Set(
    children.flatMap(({ landed, attempt }) => (landed && attempt?.snapshot?.changes.map(({ path }) => path)) || []),
  );
  const workers = Map.groupBy(
    children.filter(({ member }) => member),
    ({ member = "" }) => member,
  );
  const explanation =
    undone.length > 0
      ? `unfinished: ${listNames(
          undone.map(({ id }) => id),
          10,
        )}`
      : written?.explanation;
  return writeCompletionReport({
    task: task.spec.do.slice(0, 300),
    status: undone.length > 0 ? "PARTIAL" : (written?.status ?? "COMPLETE"),
    explanation,
    summary: written?.summary ?? task.report?.summary ?? "",
    artifacts: files.size > 0 ? [listNames(files, 20)] : [],
    agents: [...workers].map(([name, tasks]) => ({
      name,
      did: `${tasks.filter(({ status }) => status === "completed").length} of ${tasks.length} tasks`,
    })),
    issues: [...undone.flatMap(({ id, outcome }) => (outcome ? `${id}: ${outcome}` : [])), ...(written?.issues ?? [])],
    recommendations: written?.recommendations ?? listIn(task, "openItems").map(String),
  });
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
