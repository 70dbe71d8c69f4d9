import { describeFinding } from "../core/feedback.ts";
import type { TaskStatus } from "../core/task.ts";
import type { TaskView } from "../views/task.ts";
import type { TeamView } from "../views/team.ts";
import { duration, evidenceOf, playerName, timeOf } from "../views/words.ts";
import { indent, type Paint, type Tone, table } from "./output.ts";

export const MARKS: Record<TaskStatus, [Tone, string]> = {
  completed: ["good", "✓"],
  failed: ["bad", "✗"],
  in_progress: ["attention", "●"],
  pending: ["dim", "○"],
  skipped: ["dim", "–"],
};

const TONES: Record<TeamView["status"], Tone> = {
  complete: "good",
  failed: "bad",
  waiting: "attention",
  running: "plain",
  stopped: "attention",
  planned: "plain",
};
const TASKS_SHOWN = 200;

export function summaryText(view: TeamView, paint: Paint): string {
  return [receiptText(view, paint), paint("plain", nextSteps(view).join("\n"))].filter(Boolean).join("\n\n");
}

/** How the team stands: what held, what went wrong, and what needs the user. */
export function receiptText(view: TeamView, paint: Paint): string {
  const needed = view.tasks.filter(({ note }) => note !== "Not needed");
  const shown =
    needed.length > TASKS_SHOWN
      ? needed.filter(({ status }) => status === "failed" || status === "in_progress").slice(0, TASKS_SHOWN)
      : needed;
  const count = `${needed.filter(({ status }) => status === "completed").length} of ${needed.length} tasks`;
  const rows = shown.map((task): (string | [Tone, string])[] => [
    MARKS[task.status],
    task.id,
    ["dim", task.commit?.slice(0, 7) ?? ""],
    ["dim", task.attempts > 0 || task.status === "in_progress" ? playerName(task) : ""],
    ["dim", task.role ? timeOf(task) : ""],
    ["dim", task.spend.usd > 0 ? task.cost : ""],
    [...(task.status === "completed" ? evidenceOf(task) : []), task.note].filter(Boolean).join(", "),
  ]);
  const active = view.members.filter(({ status }) => status !== "stopped" && status !== "not started");
  return [
    `${paint("bold", `Team ${view.team}`)} ${paint(TONES[view.status], view.status)} ${paint("dim", `(${count}, ${duration(view.seconds)}, cost ${view.cost})`)}`,
    indent(table(paint, rows)),
    indent(
      table(
        paint,
        active.map(({ name, status, task, cost }) => [
          name,
          [status === "dead" || status === "stalled" ? "bad" : "plain", status],
          task ?? "",
          ["dim", cost],
        ]),
      ),
    ),
    indent(table(paint, view.workers.map(workerRow))),
    view.hindrance && paint("attention", view.hindrance),
    ...view.rateLimits.map(({ agent, until }) =>
      paint("attention", `${agent} is rate-limited until ${new Date(until).toLocaleString()}.`),
    ),
    ...reports(view, paint),
    ...shown
      .filter(({ status, role, setbacks }) => status === "failed" && (role || setbacks.length > 0))
      .map((task) => diagnosis(task, paint)),
    ...view.questions.map(({ id, text }) => `${paint("attention", `Question ${id}`)}\n${indent(paint("plain", text))}`),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function workerRow(worker: TeamView["workers"][number]): (string | [Tone, string])[] {
  const { name, status, busy, slots, agents, lastSeen } = worker;
  return [
    `worker ${name}`,
    [status === "lost" ? "bad" : "plain", status],
    `${busy} of ${slots} slots busy`,
    ["dim", agents.join(", ")],
    ["dim", `seen ${new Date(lastSeen).toLocaleTimeString()}`],
  ];
}

/** A team without a branch has nothing to show but what its members said. */
function reports(view: TeamView, paint: Paint): string[] {
  const said = view.branch || view.debate ? [] : view.tasks.filter(({ summary }) => summary);
  const findings = view.findings.map((finding) =>
    paint(
      finding.blocking ? "bad" : "plain",
      `${describeFinding({ ...finding, id: undefined })} [${finding.reviewer}]`,
    ),
  );
  return [
    ...said.map(({ id, summary = "" }) => `${paint("bold", id)}\n${indent(paint("plain", summary))}`),
    findings.length > 0 ? `${paint("bold", "Findings")}\n${indent(findings.join("\n"))}` : "",
  ];
}

function diagnosis({ id, note, setbacks }: TaskView, paint: Paint): string {
  const last = setbacks.at(-1);
  const cause = last?.title === note ? last : undefined;
  const output = cause?.detail.trim().split("\n").slice(-30).join("\n");
  return [
    paint("bad", `Task ${id} failed: ${note}`),
    output && indent(paint("dim", output)),
    cause && indent(paint("plain", `Suggested fix: ${cause.advice}`)),
  ]
    .filter(Boolean)
    .join("\n");
}

function nextSteps({ team, status, branch, questions, tasks, repos }: TeamView): string[] {
  const failed =
    tasks.find((task) => task.status === "failed" && task.role)?.id ??
    tasks.find((task) => task.status === "failed")?.id;
  if (questions[0])
    return [`Answer: ropeteam answer ${team} ${questions[0].id} "<text>"`, `Then:   ropeteam resume ${team}`];
  if (status === "stopped" || status === "planned" || status === "waiting") return [`Go on: ropeteam resume ${team}`];
  if (status === "failed" && failed)
    return [`Try again, with the work so far: ropeteam retry ${team} ${failed} "<guidance>"`];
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
