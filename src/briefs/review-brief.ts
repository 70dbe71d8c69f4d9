import { describeFinding } from "../core/feedback.ts";
import { getRole } from "../core/lookup.ts";
import type { State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { upstreamOf } from "../core/upstream.ts";
import { describeWaiver, waiversNeeded } from "../core/waivers.ts";
import { clip, paragraphs, quote, section } from "./quote.ts";

const AIMS = {
  sensitive:
    "It touches logins, payments, secrets or personal data: try to get past a check, or to read what is not yours.",
  ui: "It shows in a user interface.",
};

export function reviewBrief(state: State, task: Task, role: string): string {
  const { spec, attempt, report } = task;
  const { blocksAt = "Major", adversarial } = getRole(state, role);
  const changes = attempt?.snapshot?.changes ?? [];
  const passed = attempt?.trials.checks?.map(({ command }) => `\`${command}\``) ?? [];
  const earlier = task.findings.filter(({ reviewer, status }) => reviewer === role && status !== "closed");
  const waivers = waiversNeeded(task).filter((waiver) => waiver === "gate-change" || adversarial);
  const focus = [
    spec.review?.find((review) => review.role === role)?.focus,
    ...[task, ...upstreamOf(state, task)].map(
      ({ result, id }) => typeof result?.reviewFocus === "string" && quote(id, result.reviewFocus),
    ),
    ...(attempt?.snapshot?.signals ?? []).map((signal) => (signal === "sensitive" || signal === "ui") && AIMS[signal]),
  ];
  return paragraphs(
    `# Task ${task.id}: review\n${task.member ?? "The runtime"} was asked to do this, and you review the result:\n${spec.do}`,
    section(
      "Acceptance criteria",
      spec.criteria?.map((criterion) => `- ${criterion}`),
    ),
    section("The work", [
      report &&
        quote(task.member ?? task.id, paragraphs(report.summary, report.result && JSON.stringify(report.result))),
      attempt?.snapshot &&
        task.from &&
        `Your workspace holds it. Read it with \`git diff ${task.from.slice(0, 12)} HEAD\`.`,
      changes.length > 0
        ? `Files: ${clip(changes.map(({ path }) => path).join(" "), 2000)}`
        : "It changes no file of its own.",
      passed.length > 0 && !spec.red && `Already passing, so no need to run again: ${passed.join(", ")}`,
    ]),
    section("Focus", focus),
    section("Your earlier findings", [
      ...earlier.map(
        (finding) => `- ${describeFinding(finding)}${finding.status === "deferred" ? " [deferred by the user]" : ""}`,
      ),
      earlier.length > 0 && "Repeat one, with its id, only if it still holds. One that you leave out is closed.",
    ]),
    ...waivers.map((waiver) =>
      section("This needs your explicit decision", [
        quote("the gate", describeWaiver(state, task, waiver)),
        `If that is justified, report with accepts: ["${waiver}"]. If not, raise a ${blocksAt} finding.`,
      ]),
    ),
    `Report APPROVED, or NEEDS_REVISION with findings. ${blocksAt === "Critical" ? "A Critical" : "A Critical or Major"} finding sends the work back. Your own edits never land.`,
  );
}
