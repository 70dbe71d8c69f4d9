import { append } from "./graph.ts";
import type { Severity } from "./plan.ts";
import type { State } from "./state.ts";
import type { Finding, RaisedFinding, Task } from "./task.ts";
import { type Evidence, holds } from "./trials.ts";

export const SEVERITIES = ["Critical", "Major", "Minor"] as const satisfies Severity[];

export function blocks(state: State, { severity, reviewer, status }: Finding): boolean {
  const threshold = state.roles.get(reviewer)?.blocksAt ?? "Major";
  return status === "open" && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

/** How reviewers mark a finding that they raise again. */
const PREVIOUS = /^\W*PREV:?\s*(\w+)\W*/i;

function wording({ title }: RaisedFinding): string {
  return title
    .replace(PREVIOUS, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

function fileOf({ file }: RaisedFinding): string | undefined {
  return file?.replace(/^\.\//, "") || undefined;
}

function gist(finding: RaisedFinding): string {
  return `${fileOf(finding)}\n${wording(finding)}`;
}

function worstFirst(one: RaisedFinding, other: RaisedFinding): number {
  return SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity);
}

/** A reviewer's findings after a new round. What it does not raise again is closed, and what is deferred stays so. */
export function reconcileFindings(task: Task, reviewer: string, raised: RaisedFinding[]): Finding[] {
  const earlier = task.findings.filter((finding) => finding.reviewer === reviewer);
  const now = new Map(
    earlier.map((each) => [each.id, each.status === "open" ? { ...each, status: "closed" as const } : each]),
  );
  // Each is matched once, so that a milder finding of the same name cannot take a worse one's place.
  const unmatched = new Map(earlier.map((finding) => [finding.id, { finding, words: wording(finding) }]));
  let count = task.findings.length;
  for (const finding of raised.toSorted(worstFirst)) {
    const [words, file] = [wording(finding), fileOf(finding)];
    const { finding: known } =
      unmatched.get(finding.id ?? PREVIOUS.exec(finding.title)?.[1] ?? "") ??
      unmatched
        .values()
        .find((each) => each.words === words && (!file || !each.finding.file || file === each.finding.file)) ??
      {};
    const id = known?.id ?? `F${++count}`;
    unmatched.delete(id);
    // The user deferred it as it stood then, not at any severity.
    const deferred = known?.status === "deferred" && known.severity === finding.severity;
    const again = known !== undefined && known.severity !== "Minor";
    now.set(id, { ...finding, file, id, reviewer, status: deferred ? "deferred" : "open", again });
  }
  return [...now.values()];
}

/** The findings that tasks reported as their own work, worst first, with those about one fault joined. */
export function mergedFindings(state: State): Finding[] {
  const reported = [...state.tasks.values()].flatMap(({ id, report, spec }) =>
    (report?.findings ?? []).map((raised): Reported => {
      return {
        task: id,
        finding: { ...raised, file: fileOf(raised), id: "", reviewer: spec.role ?? "", status: "open", again: false },
      };
    }),
  );
  const rank = ({ finding }: Reported): number =>
    SEVERITIES.indexOf(finding.severity) * 2 - Number(blocks(state, finding));
  const faults: Fault[] = [];
  const byPlace = new Map<string, Fault[]>();
  for (const each of reported.sort((one, other) => rank(one) - rank(other))) {
    const { file, line } = each.finding;
    const placeAt = (offset: number): string => (file && line ? `${file}\n${line + offset}` : gist(each.finding));
    const near = NEARBY_LINES.flatMap((offset) => byPlace.get(placeAt(offset)) ?? []);
    const known = near.find((fault) => isAbout(fault, each));
    if (known) known.push(each);
    else {
      const fault: Fault = [each];
      faults.push(fault);
      append(byPlace, placeAt(0), fault);
    }
  }
  return faults.map(([{ finding }, ...others], index) => {
    const wordings = others
      .filter((other) => gist(other.finding) !== gist(finding))
      .map(({ task, finding: { title, detail } }) => `Also from ${task}: ${title}${detail ? `. ${detail}` : ""}`);
    const detail = [finding.detail, ...wordings].filter(Boolean).join("\n") || undefined;
    return { ...finding, id: `F${index + 1}`, detail };
  });
}

interface Reported {
  task: string;
  finding: Finding;
}

/** The worst report of a fault, then the others. */
type Fault = [Reported, ...Reported[]];

const NEARBY_LINES = [0, -1, 1, -2, 2, -3, 3];

/** Words can only suggest it, so a joined finding keeps its own wording in the detail. */
function isAbout(fault: Fault, { task, finding }: Reported): boolean {
  const [{ finding: first }] = fault;
  const sameLine = first.line === finding.line;
  if (sameLine && gist(first) === gist(finding)) return true;
  // Two entries of one report are two faults.
  if (fault.some((each) => each.task === task)) return false;
  const [own, theirs] = [stemsOf(finding), stemsOf(first)];
  const shared = own.filter((stem) => theirs.includes(stem)).length;
  return shared > 0 && (sameLine || shared * 2 >= Math.max(own.length, theirs.length));
}

function stemsOf({ title }: RaisedFinding): string[] {
  const words =
    title
      .slice(0, 300)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{4,}/gu) ?? [];
  return [...new Set(words.map((word) => word.slice(0, 5)))];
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
