import { describeFinding } from "../core/feedback.ts";
import type { TaskStatus } from "../core/task.ts";
import type { TaskView } from "../views/task.ts";
import type { TeamView } from "../views/team.ts";
import { duration, evidenceOf, playerName, timeOf } from "../views/words.ts";
import { type Cell, indent, type Paint, type Tone, table } from "./output.ts";

export const MARKS: Record<TaskStatus, [Tone, string]> = {
  completed: ["good", "✓"],
  failed: ["bad", "✗"],
  in_progress: ["attention", "●"],
  pending: ["dim", "○"],
  skipped: ["dim", "–"],
};

export const STATUS_TONES: Record<TeamView["status"], Tone> = {
  complete: "good",
  failed: "bad",
  waiting: "attention",
  running: "plain",
  stopped: "attention",
  planned: "plain",
};
const TASKS_SHOWN = 200;
const OUTPUT_LINES = 30;
const FAILURE = /\b(not ok|FAIL|FAILED|FAILURES)\b|[✖✗]|\berror\b( TS\d+|\[\w+\])?:/;

/** Without the ways that the team did not take. */
export function neededTasks(view: TeamView): TaskView[] {
  return view.tasks.filter(({ note }) => note !== "Not needed");
}

export function taskCount(view: TeamView): { done: number; all: number } {
  const counted = view.tasks.filter(({ status }) => status !== "skipped");
  return { done: counted.filter(({ status }) => status === "completed").length, all: counted.length };
}

/** The receipt, the report and what to do next. */
export function summaryText(view: TeamView, paint: Paint, report = reportText(view, paint)): string {
  return [receiptText(view, paint), report, paint("plain", nextSteps(view).join("\n"))].filter(Boolean).join("\n\n");
}

/** How the team stands: what held, what went wrong, and what needs the user. */
export function receiptText(view: TeamView, paint: Paint): string {
  const needed = neededTasks(view);
  const shown =
    needed.length > TASKS_SHOWN
      ? needed.filter(({ status }) => status === "failed" || status === "in_progress").slice(0, TASKS_SHOWN)
      : needed;
  const { done, all } = taskCount(view);
  const facts = [`${done} of ${all} task${all === 1 ? "" : "s"}`, duration(view.seconds), `cost ${view.cost}`];
  const worked = shown.filter(({ attempts, status, agent }) => agent && (attempts > 0 || status === "in_progress"));
  const players = new Set(worked.map(playerName));
  if (players.size === 1) facts.push(...players);
  const rows = shown.map((task): Cell[] => [
    MARKS[task.status],
    task.id,
    ["dim", task.commit?.slice(0, 7) ?? ""],
    ["dim", players.size > 1 && worked.includes(task) ? playerName(task) : ""],
    ["dim", task.role ? timeOf(task) : ""],
    ["dim", task.spend.usd > 0 ? task.cost : ""],
    [...(task.status === "completed" ? evidenceOf(task) : []), task.note].filter(Boolean).join(", "),
  ]);
  const active = view.members.filter(({ status }) => status !== "stopped" && status !== "not started");
  return [
    `${paint("bold", `Team ${view.team}`)} ${paint(STATUS_TONES[view.status], view.status)} ${paint("dim", `(${facts.join(", ")})`)}`,
    indent(table(paint, rows)),
    shown.length < needed.length && indent(paint("dim", `${needed.length - shown.length} more tasks are in --json.`)),
    active.length > 0 && `${paint("bold", "Members")}\n${indent(table(paint, active.map(memberRow)))}`,
    indent(table(paint, view.workers.map(workerRow))),
    view.hindrance && paint("attention", view.hindrance),
    ...view.rateLimits.map(({ agent, until }) =>
      paint("attention", `${agent} is rate-limited until ${new Date(until).toLocaleString()}.`),
    ),
    ...shown
      .filter(({ status, role, setbacks }) => status === "failed" && (role || setbacks.length > 0))
      .map((task) => diagnosis(task, paint)),
    ...view.questions.map(
      ({ id, text }) => `${paint("attention", `Question ${id} needs you`)}\n${indent(paint("plain", text))}`,
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function memberRow({ name, status, paused, task = "", cost }: TeamView["members"][number]): Cell[] {
  const tone = status === "dead" || status === "stalled" ? "bad" : "plain";
  return [name, [tone, paused ? "interrupted" : status], task, ["dim", cost === "unknown" ? "" : cost]];
}

function workerRow(worker: TeamView["workers"][number]): Cell[] {
  const { name, status, busy, slots, agents, lastSeen } = worker;
  return [
    `worker ${name}`,
    [status === "lost" ? "bad" : "plain", status],
    `${busy} of ${slots} slots busy`,
    ["dim", agents.join(", ")],
    ["dim", `seen ${new Date(lastSeen).toLocaleTimeString()}`],
  ];
}

/** The findings, and for a team without a branch, which has nothing else to show, what its members said. */
export function reportText(view: TeamView, paint: Paint): string {
  if (view.decisionRecord) return paint("plain", view.decisionRecord.trimEnd());
  const said = view.branch || view.debate ? [] : view.tasks.filter(({ summary }) => summary);
  const heading = (title: string): string => `${paint("bold", view.branch ? title : `## ${title}`)}\n\n`;
  const findings = view.findings.map((finding) => {
    const text = `${describeFinding({ ...finding, id: undefined })} [${finding.reviewer}]`;
    return `- ${paint(finding.blocking ? "bad" : "plain", indent(text).trimStart())}`;
  });
  return [
    ...said.map(({ id, summary = "" }) => (said.length > 1 ? heading(id) : "") + paint("plain", summary.trim())),
    ...(findings.length > 0 ? [heading("Findings") + findings.join("\n")] : []),
  ].join("\n\n");
}

/** A run's end is often only its totals, so a long output is shown from its first failure too. */
function excerptOf(output: string): string {
  const lines = output.trim().split("\n");
  const end = lines.length - OUTPUT_LINES / 3;
  const first = lines.findIndex((line) => FAILURE.test(line));
  if (first < 0 || first >= lines.length - OUTPUT_LINES) return lines.slice(-OUTPUT_LINES).join("\n");
  return [...lines.slice(first, first + (2 * OUTPUT_LINES) / 3), "…", ...lines.slice(end)].join("\n");
}

function diagnosis({ id, note, setbacks }: TaskView, paint: Paint): string {
  const last = setbacks.at(-1);
  const cause = last?.title === note ? last : undefined;
  const output = cause && excerptOf(cause.detail);
  return [
    paint("bad", `Task ${id} failed: ${note}`),
    output && paint("dim", output.replace(/^/gm, "  │ ")),
    cause && indent(paint("plain", `Suggested fix: ${cause.advice}`)),
  ]
    .filter(Boolean)
    .join("\n");
}

function nextSteps({
  team,
  status,
  branch,
  questions,
  tasks,
  members,
  repos,
  conducted,
  findings,
}: TeamView): string[] {
  const failed =
    tasks.find((task) => task.status === "failed" && task.role)?.id ??
    tasks.find((task) => task.status === "failed")?.id;
  const paused = members.find((member) => member.paused);
  const needs = [
    ...(questions[0] ? [`Answer: ropeteam answer ${team} ${questions[0].id} "<text>"`] : []),
    ...(paused
      ? [`${paused.name} was interrupted. Tell it how to go on: ropeteam send ${team} ${paused.name} "<text>"`]
      : []),
  ];
  const retry = failed ? [`Retry:  ropeteam retry ${team} ${failed} "<guidance>"   (it keeps the work so far)`] : [];
  if (conducted) return [...needs, ...retry, `Watch:  ropeteam attach ${team}`];
  if (status === "stopped" || status === "planned" || status === "waiting")
    return [...needs, ...retry, `Go on:  ropeteam resume ${team}`];
  const blocking = findings.filter((finding) => finding.blocking).length;
  if (status === "failed")
    return failed || blocking === 0 ? retry : [`${blocking} blocking finding${blocking > 1 ? "s" : ""}.`];
  if (status !== "complete" || !branch) return [];
  const landed = repos.filter(({ base, tip }) => base !== tip);
  if (landed.length === 0) return ["Nothing was changed."];
  return [
    ...landed.map(
      ({ name, base }) => `Read it:  git ${name === "." ? "" : `-C ${name} `}diff ${base.slice(0, 7)} ${branch}`,
    ),
    `Take it:  ropeteam merge ${team}   or   ropeteam pr ${team}`,
  ];
}
