import type { TeamView } from "../views/team.ts";
import { duration, playerName } from "../views/words.ts";
import { indent, type Paint, table } from "./output.ts";

const TASKS_SHOWN = 60;

/** What the user approves before anything is spent. */
export function proposalText(view: TeamView, paint: Paint): string {
  const { limits } = view;
  const part = (title: string, body: string): string => body && `${paint("bold", title)}\n${indent(body)}`;
  const open = view.tasks.filter(({ status }) => status === "pending");
  const tasks = open.slice(0, TASKS_SHOWN).flatMap((task) => {
    const who = task.steps?.join(" → ") ?? task.member ?? task.role ?? "";
    const facts = [
      task.blockedBy.length > 0 && `after ${task.blockedBy.join(", ")}`,
      task.owns && `owns ${task.owns.join(" ")}`,
      task.gates.length > 0 && `gates: ${task.gates.join(", ")}`,
    ];
    return [
      `${paint("bold", task.id)}  ${paint("plain", who)}`,
      ...facts.flatMap((fact) => (fact ? `  ${paint("dim", fact.replace(/^gates: (?=only if)/, ""))}` : [])),
    ];
  });
  const hidden = [
    open.length > TASKS_SHOWN && `${open.length - TASKS_SHOWN} more`,
    open.length < view.tasks.length && `${view.tasks.length - open.length} already finished`,
  ].filter(Boolean);
  const checks = view.repos.flatMap(({ name, setup, checks }) => {
    const where = view.repos.length > 1 ? name : "";
    const listed = checks.map((check) => [where, check.name, check.command]);
    return [
      ...(setup ? [[where, "set-up", setup]] : []),
      ...(listed.length > 0
        ? listed
        : [[where, "unchecked", "No check is configured or detected. Give one with --test."]]),
    ];
  });
  const from = view.repos.map(({ baseBranch, base }) => `${baseBranch ?? "HEAD"} at ${base.slice(0, 7)}`).join(", ");
  return [
    `${paint("bold", `Team ${view.team}`)} ${paint("dim", `(${view.source})`)}\n${indent(paint("plain", view.goal))}\n${indent(paint("dim", view.branch ? `From ${from}, onto ${view.branch}` : `Reads ${from}, and creates no branch`))}`,
    part(
      "Members",
      table(
        paint,
        view.members.map((member) => [
          member.name,
          member.role === member.name ? "" : member.role,
          playerName(member),
          ["dim", !member.model && member.tier ? `tier ${member.tier}` : ""],
        ]),
      ),
    ),
    part("Tasks", [...tasks, ...(hidden.length > 0 ? [paint("dim", `and ${hidden.join(", ")}`)] : [])].join("\n")),
    part("Checks", table(paint, checks)),
    part(
      "Limits",
      `$${limits.usd}, ${limits.turns} turns, ${Math.round(limits.tokens / 1e4) / 100}M tokens, ${duration(limits.seconds)}, ${limits.agents} at work at once; ${view.sandbox ? "sandboxed" : paint("attention", "NOT sandboxed")}`,
    ),
    view.warnings.map((warning) => paint("attention", `Note: ${warning}`)).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
