import { describeFinding } from "../core/feedback.ts";
import { carriedBy } from "../core/gates.ts";
import { getRole, writesOf } from "../core/lookup.ts";
import { underReview } from "../core/review.ts";
import type { State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { type Evidence, failureIn } from "../core/trials.ts";
import { upstreamOf } from "../core/upstream.ts";
import { describeWaiver, waiversNeeded } from "../core/waivers.ts";
import { clip, paragraphs, plain, plainSection, quote, section } from "./quote.ts";

const AIMS = {
  sensitive:
    "It touches logins, payments, secrets or personal data: try to get past a check, or to read what is not yours.",
  ui: "It shows in a user interface.",
};

const CAVEATS: Partial<Record<Evidence["verdict"], string>> = {
  flaky: " (flaky: it failed once, then passed)",
  tolerated: " (apart from tests that failed before, which the user accepts)",
};

/** `reviewFocus` is left out: reviewers get it under a heading of its own. */
export function resultText({ result }: Task): string | false {
  const { reviewFocus: _, ...rest } = result ?? {};
  return Object.keys(rest).length > 0 && `Result: ${JSON.stringify(rest)}`;
}

export function reviewBrief(state: State, task: Task, role: string): string {
  const { spec, attempt, report } = task;
  const { blocksAt = "Major", adversarial } = getRole(state, role);
  const { paths, signals } = underReview(state, task);
  const passed = attempt?.trials.checks?.map(({ command, verdict }) => `\`${command}\`${CAVEATS[verdict] ?? ""}`) ?? [];
  const proof = adversarial && failureIn(attempt?.trials.regression);
  const earlier = task.findings.filter(({ reviewer, status }) => reviewer === role && status !== "closed");
  const waivers = waiversNeeded(task).filter((waiver) => waiver === "gate-change" || adversarial);
  const documents = upstreamOf(state, task).flatMap((each) =>
    each.landed && writesOf(state, each) === "documents" ? underReview(state, each).paths : [],
  );
  const focus = [
    plain(spec.review?.find((review) => review.role === role)?.focus ?? ""),
    ...[task, ...upstreamOf(state, task)].map(
      ({ result, id }) => typeof result?.reviewFocus === "string" && quote(`task ${id}`, result.reviewFocus),
    ),
    ...signals.map((signal) => (signal === "sensitive" || signal === "ui") && AIMS[signal]),
  ];
  return paragraphs(
    `# Task ${task.id}: review\n${task.member ?? "The runtime"} was asked to do this, and you review the result:\n${plain(spec.do)}`,
    plainSection(
      "Acceptance criteria",
      spec.criteria?.map((criterion) => `- ${criterion}`),
    ),
    section("The work", [
      report && quote(task.member ?? task.id, paragraphs(report.summary, resultText(task))),
      attempt?.snapshot &&
        task.from &&
        `Your workspace holds it. Read it with \`git diff ${task.from.slice(0, 12)} HEAD\`.`,
      paths.length > 0 ? `Files: ${plain(clip(paths.join(" "), 2000))}` : "It changes no file.",
      ...carriedBy(state, task).map(
        ({ id, attempt }) =>
          `Of those, task ${id} wrote: ${plain(clip(attempt?.snapshot?.changes.map(({ path }) => path).join(" ") ?? "", 500))}`,
      ),
      passed.length > 0 && !spec.red && `Already passing, so no need to run again: ${passed.join(", ")}`,
    ]),
    plainSection(
      "Judge it against these approved documents",
      documents.map((path) => `- ${path}`),
    ),
    section("Focus", focus),
    proof &&
      proof.verdict === "failed" &&
      section("The regression test", [
        "The new tests fail on the code before the fix. Check that they fail for the fault that was raised, and not for a missing name:",
        quote(proof.command, proof.output.slice(-2000)),
      ]),
    plainSection("Your earlier findings", [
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
