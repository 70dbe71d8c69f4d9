import { offerDuty } from "./dispatch.ts";
import type { Rule } from "./events.ts";
import { FEEDBACK } from "./feedback.ts";
import { blocks, reconcileFindings, toolFindings } from "./findings.ts";
import { carriedBy, tried } from "./gates.ts";
import { sendBack } from "./lifecycle.ts";
import { supervisorOf } from "./lookup.ts";
import type { ReviewSpec, Signal } from "./plan.ts";
import { ask } from "./questions.ts";
import { isDocument } from "./scope.ts";
import type { State } from "./state.ts";
import { type Attempt, type Finding, isHeld, type Report, type Task } from "./task.ts";
import { waiversNeeded } from "./waivers.ts";

/** All that would land with the task: its own changes, and the held work that it builds on. */
export function underReview(state: State, task: Task): { paths: string[]; signals: Signal[] } {
  const snapshots = [...carriedBy(state, task), task].flatMap(({ attempt }) => attempt?.snapshot ?? []);
  return {
    paths: [...new Set(snapshots.flatMap(({ changes }) => changes.map(({ path }) => path)))],
    signals: [...new Set(snapshots.flatMap(({ signals }) => signals))],
  };
}

/** The reviews that the attempt's real diff calls for. One that has an open finding stays until it is content. */
export function reviewsFor(state: State, task: Task): ReviewSpec[] {
  const { spec, findings, attempts } = task;
  if (spec.onDemand && attempts === 1) return [];
  const { signals } = underReview(state, task);
  const objects = (role: string): boolean => findings.some((each) => each.reviewer === role && each.status === "open");
  const inherited = isHeld(spec) ? [] : carriedBy(state, task).flatMap((held) => held.spec.reviewLater ?? []);
  const due = [...inherited, ...(spec.review ?? [])].filter(
    (review) => !review.if || review.if.some((signal) => signals.includes(signal)) || objects(review.role),
  );
  return [...new Map(due.map((review) => [review.role, review])).values()];
}

export function* reviewGate(state: State, task: Task, attempt: Attempt): Rule<boolean> {
  const stages = Map.groupBy(reviewsFor(state, task), ({ stage = 1 }) => stage);
  for (const [, reviews] of [...stages].sort(([one], [other]) => one - other)) {
    for (const review of reviews) {
      if (!attempt.reviews[review.role] && !task.job) yield* requestReview(state, task, review);
    }
    const verdicts = reviews.map(({ role }) => attempt.reviews[role]);
    if (verdicts.some((verdict) => !verdict || verdict === "requested")) return false;
    if (verdicts.some((verdict) => verdict !== "requested" && !verdict?.approved)) return yield* revise(state, task);
  }
  return true;
}

function* requestReview(state: State, task: Task, { role, run }: ReviewSpec): Rule {
  if (run === undefined) return yield* offerDuty(state, { task: task.id, review: role });
  const stdin = JSON.stringify({ task: task.id, base: task.from, commit: task.work });
  const [result] =
    (yield* tried(state, task, `tool:${role}`, { checks: [{ name: role, command: run }], rerun: false, stdin })) ?? [];
  if (result) yield* recordReview(state, task, role, { status: "DONE", summary: run, findings: toolFindings(result) });
}

/** The verdict follows from the findings, whatever status the reviewer gave. */
export function* recordReview(state: State, task: Task, role: string, report: Report): Rule {
  const findings = reconcileFindings(task, role, report.findings ?? []);
  const approved = !findings.some((finding) => blocks(state, finding));
  const adversarial = state.roles.get(role)?.adversarial;
  for (const waiver of waiversNeeded(task)) {
    const mayAccept = waiver === "gate-change" || adversarial;
    if (mayAccept && report.accepts?.includes(waiver))
      yield { type: "WaiverAccepted", task: task.id, waiver, by: role };
  }
  yield { type: "TaskReviewed", task: task.id, role, approved, summary: report.summary, findings };
}

function openFindings(task: Task): Finding[] {
  return task.findings.filter(({ status }) => status === "open");
}

function adversarialBlockers(state: State, task: Task): Finding[] {
  return task.findings.filter((finding) => blocks(state, finding) && state.roles.get(finding.reviewer)?.adversarial);
}

function* revise(state: State, task: Task): Rule<false> {
  const repeated = adversarialBlockers(state, task).some(({ again }) => again);
  const { reviewRounds } = state.plan.limits;
  if (!repeated && (task.used.review ?? 0) < reviewRounds) return yield* returnFindings(state, task);
  const why = repeated ? "a finding was raised again after a claimed fix" : `${reviewRounds} rounds did not settle it`;
  const text =
    `Review of task ${task.id} is stuck: ${why}.\n${FEEDBACK.findings(openFindings(task)).detail}\n` +
    'Answer with guidance for the author. The user alone may answer "defer", to land it with these findings on record.';
  yield* ask(state, { kind: "findings", task: task.id, to: supervisorOf(state, task.member), text });
  return false;
}

export function* returnFindings(state: State, task: Task, guidance?: { by: string; text: string }): Rule<false> {
  const hasCode = underReview(state, task).paths.some((path) => !isDocument(path));
  const owesTest = hasCode && adversarialBlockers(state, task).some(({ file }) => !file || !isDocument(file));
  const feedback = FEEDBACK.findings(openFindings(task));
  const told = guidance ? FEEDBACK.guidance(guidance.by, guidance.text, feedback) : feedback;
  if (owesTest)
    told.advice += " Add a regression test that fails without the fix: it will be run against the old code.";
  return yield* sendBack(state, task, told, { owesTest });
}
