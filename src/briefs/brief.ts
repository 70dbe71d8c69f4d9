// A brief is a function of the state alone, so it is the same after a restart or a lost context.

import { isStatingPosition, optionsStated } from "../core/debate.ts";
import { describeFinding } from "../core/feedback.ts";
import { checksOf } from "../core/gates.ts";
import { getLine, getRole, getTask, lineage, lineOf, listNames, parentOf, writesOf } from "../core/lookup.ts";
import { type Member, USER } from "../core/member.ts";
import type { Decision } from "../core/questions.ts";
import { leaderOf } from "../core/routing.ts";
import type { State } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { checksOn, failureIn } from "../core/trials.ts";
import { upstreamOf } from "../core/upstream.ts";
import { scopeText } from "../views/scope-text.ts";
import { boardFor, teamFor } from "./board.ts";
import { feedbackText } from "./news.ts";
import { clip, paragraphs, plain, plainSection, quote, section } from "./quote.ts";
import { resultText, reviewBrief } from "./review-brief.ts";

/** Answers that say what to build. The others only unblocked something. */
const BINDING: Decision["kind"][] = ["gate", "blocked", "open", "split"];
/** A finished task's open findings did not block it. */
const STANDING = {
  open: "optional: heed it if it touches your task",
  closed: "fixed",
  deferred: "deferred by the user",
};
const UPSTREAM_CHARACTERS = 120_000;

/** `withFeedback` is false when the same turn's news holds it. */
export function briefFor(state: State, member: Member, withFeedback = true): string {
  const { plan } = state;
  const task = member.duty && getTask(state, member.duty.task);
  const review = member.duty?.review;
  const leads = getRole(state, member.role).leads;
  const advises = member.hired && leaderOf(state, member) !== undefined;
  return paragraphs(
    `# Goal\n${plan.goal}`,
    ...plan.context.map(({ title, text }) => section(title, text)),
    section("What the interview established", interviews(state, task)),
    section("Decisions that bind you", decisions(state, task)),
    task && plainSection("Your squad's part of the goal", squadsTask(state, task)),
    !task && "# No task\nAnswer what you are asked, then end your turn. Nothing that you edit now will land.",
    task && (review ? reviewBrief(state, task, review) : workBrief(state, task)),
    task && section("Results that it builds on", upstream(state, task)),
    task && section("Options named so far", statedOptions(state, task)),
    task &&
      section(
        "Notes",
        task.notes.map(({ by, text }) => quote(by, text)),
      ),
    section("Teammates", teamFor(state, member)),
    leads && section("The repository", repository(state)),
    leads && plainSection("Tasks", boardFor(state, member)),
    leads &&
      section(
        "Open questions for you",
        [...state.questions.values()]
          .filter(({ to }) => to === member.name)
          .map(({ id, text, digest }) => quote(id, digest ?? text)),
      ),
    (leads || advises) && plainSection("Roles", roles(state)),
    (leads === "squad" || advises) && plainSection("Skills that workers can be given", skills(state)),
    withFeedback && !review && task?.feedback && feedbackText(task.feedback),
  );
}

/** The team's own, and those of the presets that the task is part of. */
function interviews(state: State, task: Task | undefined): string[] {
  const ids = ["interview", ...(task ? lineage(state, task) : []).map(({ id }) => `${id}/interview`)];
  return ids.flatMap((id) => {
    const { spec, status, report } = state.tasks.get(id) ?? {};
    return spec?.interview && status === "completed" && report ? quote(id, report.summary) : [];
  });
}

function squadsTask(state: State, task: Task): string | undefined {
  const { role = "", do: part } = parentOf(state, task)?.spec ?? {};
  return state.roles.get(role)?.leads === "squad" ? part : undefined;
}

function statedOptions(state: State, task: Task): string | undefined {
  const options = optionsStated(state, task).map((option) => `- ${clip(option, 200)}`);
  if (options.length === 0) return undefined;
  const counting =
    "Votes are counted by name, so copy one exactly. Where several mean the same, take the first of them";
  return `${quote("the debaters", options.join("\n"))}\n${counting}, and in your final vote list the others in sameAs.`;
}

function skills({ plan }: State): string[] {
  return (plan.skills ?? [])
    .slice(0, 150)
    .map(({ name, description }) => `- ${name}: ${clip(description.replace(/\s+/g, " "), 110)}`);
}

function decisions(state: State, task: Task | undefined): string[] {
  const binding = state.decisions.filter(
    (each) => BINDING.includes(each.kind) && (each.by === USER || each.kind === "open" || each.task === task?.id),
  );
  return binding.map(({ question, answer, by, task: about }) => {
    // Another debater's question may give its position away.
    const asker = about === task?.id ? undefined : state.tasks.get(about ?? "");
    const sealed = task && asker && isStatingPosition(state, task) && isStatingPosition(state, asker);
    return `On ${sealed ? "a debater's question" : plain(JSON.stringify(clip(question, 300)))}:\n${quote(by, answer)}`;
  });
}

function workBrief(state: State, task: Task): string {
  const { spec } = task;
  const checks = checksOf(state, task).map(
    ({ command, coverage }) => `\`${command}\`${coverage ? ` (coverage of ${coverage}%)` : ""}`,
  );
  const open = task.feedback ? [] : task.findings.filter(({ status }) => status === "open");
  return paragraphs(
    `# Task ${task.id}\n${plain(spec.do)}`,
    plainSection("Done when", [
      ...(spec.criteria ?? []).map((criterion) => `- ${criterion}`),
      spec.red && "- You have added or changed tests, and they fail because the behaviour is missing.",
      !spec.red && checks.length > 0 && `- These pass on a clean copy: ${checks.join(", ")}`,
      spec.result && `- Your report's result fits: ${JSON.stringify(spec.result)}`,
    ]),
    plainSection("Scope", scope(state, task)),
    spec.planFirst &&
      !task.approvedPlan &&
      section(
        "Plan first",
        "Your files are read-only until your plan is approved. Read the code, call submit_plan, and end your turn.",
      ),
    task.approvedPlan && plainSection("Your approved plan", task.approvedPlan),
    plainSection(
      "Open findings",
      open.map((finding) => `- ${describeFinding(finding)}`),
    ),
    !state.plan.branch && underReview(state),
    state.plan.branch && failing(state, task),
  );
}

function scope(state: State, task: Task): string | undefined {
  const writes = writesOf(state, task);
  if (task.spec.owns && state.roles.get(task.spec.role ?? "")?.leads === "squad")
    return `Share out only these files among your workers: ${task.spec.owns.join(" ")}`;
  if (writes === "nothing") return "Your report is your whole result: no edit of yours will land.";
  const owns = task.spec.owns && scopeText([...task.spec.owns, ...task.granted]);
  if (writes === "documents") return `Only documents land${owns ? `, in: ${owns}` : "."}`;
  return (
    owns &&
    `Change only: ${owns}\nA change to any other file is refused, apart from adding a dependency. If you need one, ask with request_file.`
  );
}

function underReview(state: State): string {
  const line = getLine(state);
  const diff = line.repo.diffFrom && `The changes in question: \`git diff ${line.repo.diffFrom.slice(0, 12)} HEAD\``;
  const failure = failureIn(line.baseline);
  return section("The code", [
    diff,
    failure && `\`${failure.command}\` fails:\n${quote("the check", failure.output.slice(-3000))}`,
  ]);
}

function failing(state: State, task: Task): string {
  const { baseline, tolerated, presumed } = lineOf(state, task);
  const accepted = Object.values(tolerated).flatMap(({ failed }) => failed);
  if (accepted.length > 0)
    return section(
      "Tests that already fail",
      `The user accepts these, so leave them, and add no new failure: ${listNames(accepted)}`,
    );
  const failure = failureIn(baseline);
  return section(
    "The checks failed before the team began",
    failure && [
      quote(failure.command, failure.output.slice(-3000)),
      presumed
        ? "Code lands only once they pass, as the goal seems to be their repair."
        : "Making them pass is part of the goal.",
    ],
  );
}

function upstream(state: State, task: Task): string[] {
  const tasks = upstreamOf(state, task);
  const share = Math.max(300, Math.floor(UPSTREAM_CHARACTERS / Math.max(1, tasks.length)));
  return tasks.slice(0, UPSTREAM_CHARACTERS / 300).flatMap((each) => {
    if (each.spec.ask || each.spec.interview) return [];
    const files = each.attempt?.snapshot?.changes.map(({ path }) => path) ?? [];
    const findings = [
      ...each.findings.map((finding) => `${describeFinding(finding)} [${STANDING[finding.status]}]`),
      ...(each.report?.findings ?? []).map(describeFinding),
    ];
    const text = [
      each.outcome ?? each.report?.summary,
      resultText(each),
      files.length > 0 && `Files: ${clip(files.join(" "), 1000)}`,
      findings.length > 0 && `Findings:\n${findings.join("\n")}`,
    ];
    return `Task ${each.id}:\n${quote(each.member ?? each.id, clip(text.filter(Boolean).join("\n"), share))}`;
  });
}

function repository(state: State): (string | undefined)[] {
  const checks = checksOn(getLine(state)).map(({ command }) => `\`${command}\``);
  const gates =
    checks.length > 0
      ? `Every change must pass ${checks.join(", ")}, so no task needs to say so.`
      : "It has no checks.";
  return [state.plan.outline?.join(" "), gates];
}

function roles(state: State): string[] {
  const all = [...state.roles.values()].filter(({ leads }) => leads !== "team");
  return all
    .slice(0, 150)
    .map(
      ({ name, description, writes }) =>
        `- ${name}${writes === "code" ? "" : ` (writes ${writes})`}: ${clip(description.replace(/\s+/g, " "), 110)}`,
    );
}
