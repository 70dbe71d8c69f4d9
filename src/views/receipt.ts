import { describeFinding } from "../core/feedback.ts";
import { bullets, cell, inline, page, paragraphs } from "../formats/notes/markdown.ts";
import type { TeamView } from "./team.ts";
import { duration, evidenceOf, playerName, timeOf } from "./words.ts";

const COLUMNS = ["Task", "Status", "Commit", "Gates", "Agent", "Time", "Cost"];

/** The receipt as Markdown, for a pull request. */
export function receiptOf(view: TeamView): string {
  const tasks = view.tasks.filter((task) => (task.role || task.commit) && task.note !== "Not needed");
  const row = (cells: string[]): string => `| ${cells.map(cell).join(" | ")} |`;
  const rows = tasks.map((task) =>
    row([
      task.id,
      task.status,
      task.commit?.slice(0, 7) ?? "",
      evidenceOf(task).join(", "),
      task.attempts > 0 ? playerName(task) : "",
      timeOf(task),
      task.spend.turns > 0 ? task.cost : "",
    ]),
  );
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`### ${title}\n\n${bullets(items)}`] : [];
  const checks = view.repos.flatMap((repo) => repo.checks.map(({ command }) => command));
  const tolerated = view.repos.flatMap((repo) => repo.tolerated);
  return page(
    paragraphs(view.goal),
    `## Receipt\n\nTeam ${inline(view.team)} (${inline(view.source)}) is **${view.status}**. It worked for ${duration(view.seconds)}; cost: ${view.cost}.`,
    checks.length > 0 ? `Checks: ${checks.map(inline).join("; ")}` : "**Unchecked:** the project has no checks.",
    [row(COLUMNS), `|${" --- |".repeat(COLUMNS.length)}`, ...rows].join("\n"),
    ...list(
      "What was done",
      tasks.flatMap(({ id, summary, status }) =>
        summary && status === "completed" ? `${id}: ${summary.slice(0, 600)}` : [],
      ),
    ),
    ...list(
      "Not done",
      tasks.flatMap(({ id, status, note }) => (status === "completed" ? [] : `${id}: ${note}`)),
    ),
    ...list(
      "Not tried in a browser",
      tasks.flatMap((task) =>
        [task, ...task.reviews].flatMap(({ untried }) => (untried ? `${task.id}: ${untried}` : [])),
      ),
    ),
    ...list(
      "Screenshots, in the team's folder and its dashboard",
      tasks.flatMap(({ id, screenshots }) =>
        screenshots.map(({ caption, file, attempt }) => `${id}, attempt ${attempt}: ${caption} (${file})`),
      ),
    ),
    ...list("Findings", [
      ...tasks.flatMap(({ id, findings }) =>
        findings.map(
          (finding) =>
            `${id}, ${finding.status}: ${describeFinding({ ...finding, detail: undefined })} [${finding.reviewer}]`,
        ),
      ),
      ...view.findings.map((finding) => `${describeFinding(finding)} [${finding.reviewer}]`),
    ]),
    ...list(
      "Decisions",
      view.decisions.map(
        ({ question, answer, by }) =>
          `${question.split("\n")[0]?.slice(0, 200)} Answered by ${by}: ${answer.slice(0, 400)}`,
      ),
    ),
    ...list("Tests that already failed, and are accepted", tolerated),
    `To run the checks again on a clean copy: \`ropeteam verify ${view.team}\``,
  );
}
