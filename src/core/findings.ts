import type { Severity } from "./plan.ts";
import type { State } from "./state.ts";
import type { Finding, RaisedFinding, Task } from "./task.ts";
import { type Evidence, holds } from "./trials.ts";

export const SEVERITIES = ["Critical", "Major", "Minor"] as const satisfies Severity[];

export function blocks(state: State, { severity, reviewer, status }: Finding): boolean {
  const threshold = state.roles.get(reviewer)?.blocksAt ?? "Major";
  return status === "open" && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

function gist({ title, file = "" }: RaisedFinding): string {
  return `${file}\n${title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()}`;
}

/** A reviewer's findings after a new round. What it does not raise again is closed, and what is deferred stays so. */
export function reconcileFindings(task: Task, reviewer: string, raised: RaisedFinding[]): Finding[] {
  const earlier = task.findings.filter((finding) => finding.reviewer === reviewer);
  const byGist = new Map(earlier.map((finding) => [gist(finding), finding]));
  const before = new Map(earlier.map((finding) => [finding.id, finding]));
  const now = new Map(
    earlier.map((each) => [each.id, each.status === "open" ? { ...each, status: "closed" as const } : each]),
  );
  let count = task.findings.length;
  for (const finding of raised) {
    const known = before.get(finding.id ?? "") ?? byGist.get(gist(finding));
    const id = known?.id ?? `F${++count}`;
    // The user deferred it as it stood then, not at any severity.
    const deferred = known?.status === "deferred" && known.severity === finding.severity;
    const again = known !== undefined && known.severity !== "Minor";
    now.set(id, { ...finding, id, reviewer, status: deferred ? "deferred" : "open", again });
  }
  return [...now.values()];
}

/** The findings that tasks reported as their own work, worst first, with those that say the same thing joined. */
export function mergedFindings(state: State): Finding[] {
  const merged = new Map<string, Finding>();
  const reported = [...state.tasks.values()].flatMap(({ report, spec }) =>
    (report?.findings ?? []).map((finding) => ({ ...finding, reviewer: spec.role ?? "" })),
  );
  reported.sort((one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity));
  for (const finding of reported) {
    const key = `${finding.line}\n${gist(finding)}`;
    const known = merged.get(key);
    const fresh: Finding = { ...finding, id: known?.id ?? `F${merged.size + 1}`, status: "open", again: false };
    if (!known || (blocks(state, fresh) && !blocks(state, known))) merged.set(key, fresh);
  }
  return [...merged.values()];
}

/** An outside tool prints a finding a line, as `Major: title (file:line)`. One that only fails has one finding. */
export function toolFindings(result: Evidence): RaisedFinding[] {
  const lines = result.output.matchAll(
    /^[-*\s]{0,8}(critical|major|minor)\b[:\s-]{1,8}(.{1,500}?)(?: \(([^():]+)(?::(\d+))?\))?$/gim,
  );
  const findings = [...lines].map(([, word = "", title = "", file, line]): RaisedFinding => {
    const severity = SEVERITIES.find((each) => each.toLowerCase() === word.toLowerCase()) ?? "Major";
    return { severity, title, file, line: line ? Number(line) : undefined };
  });
  const explained = holds(result) || (result.verdict === "failed" && findings.length > 0);
  return explained ? findings : [{ severity: "Major", title: `${result.name} did not pass`, detail: result.output }];
}
