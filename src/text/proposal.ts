import { splitReference } from "../core/conditions.ts";
import { scopeText } from "../views/scope-text.ts";
import type { TaskView } from "../views/task.ts";
import type { TeamView } from "../views/team.ts";
import { duration, playerName } from "../views/words.ts";
import { type Cell, indent, type Paint, type Tone, table, wrap } from "./output.ts";

const TASKS_SHOWN = 60;
const WIDEST_LABEL = 24;
const TIERS = ["", "fastest model", "standard model", "strongest model"];

/** A label, and the paragraphs that go beside it. */
type Entry = [label: string, ...paragraphs: [Tone, string][]];

/** What the user approves before anything is spent. */
export function proposalText(view: TeamView, paint: Paint, width = 100): string {
  const { usd, turns, tokens, seconds, agents } = view.limits;
  const prose = (tone: Tone, text: string): string => paint(tone, wrap(text, width - 2).join("\n"));
  const part = (title: string, ...lines: (string | false)[]): string =>
    `${paint("bold", title)}\n${indent(lines.filter(Boolean).join("\n"))}`;
  const from = view.repos.map(({ baseBranch, base }) => `${baseBranch ?? "HEAD"} at ${base.slice(0, 7)}`).join(", ");
  const members = view.members.map((member): Cell[] => [
    member.name,
    member.role === member.name ? "" : member.role,
    playerName(member),
    ["dim", member.model ? "" : (TIERS[member.tier ?? 0] ?? "")],
  ]);
  const present = new Set(view.members.map(({ role }) => role));
  const standby = [...new Set(view.tasks.flatMap((task) => task.standby ?? []))].filter((role) => !present.has(role));
  return [
    `${paint("bold", `Team ${view.team}`)} ${paint("dim", `(${view.source})`)}\n${indent(prose("plain", view.goal))}`,
    part(
      "Members",
      table(paint, members),
      view.tasks.some(({ steps }) => steps) && prose("dim", "Others named below join when their task starts."),
      standby.length > 0 && prose("dim", `Only if needed: ${standby.join(", ")}.`),
    ),
    part("Tasks", tasksText(view, paint, width - 2)),
    part("Checks", columns(checkEntries(view), paint, width - 2)),
    part(
      "Limits",
      prose(
        "plain",
        `Pauses at $${usd}, ${turns} turns, ${Math.round(tokens / 1e4) / 100}M tokens or ${duration(seconds).replace(" 0 min", "")} of work. At most ${agents} members work at once.`,
      ),
      view.sandbox ? prose("plain", "Agents and checks run in a sandbox.") : prose("attention", "NOT sandboxed."),
      prose(
        "plain",
        view.branch
          ? `Starts from ${from}, and changes only the branch ${view.branch}.`
          : `Reads ${from}, and creates no branch.`,
      ),
    ),
    view.warnings.map((warning) => prose("attention", `Note: ${warning}`)).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function labelWidth(labels: string[], width: number): number {
  return Math.min(WIDEST_LABEL, Math.floor(width / 3), Math.max(0, ...labels.map(({ length }) => length))) + 2;
}

function columns(entries: Entry[], paint: Paint, width: number): string {
  const left = labelWidth(
    entries.map(([label]) => label),
    width,
  );
  return entries
    .map(([label, ...paragraphs]) => {
      const lines = paragraphs.flatMap(([tone, text]) =>
        text ? wrap(text, width - left).map((line) => paint(tone, line)) : [],
      );
      const gap = label.length + 2 > left ? `\n${" ".repeat(left)}` : " ".repeat(left - label.length);
      return paint("bold", label) + gap + lines.join(`\n${" ".repeat(left)}`);
    })
    .join("\n");
}

function checkEntries({ repos }: TeamView): Entry[] {
  return repos.flatMap(({ name, setup, checks }): Entry[] => {
    const label = (text: string): string => (repos.length > 1 ? `${name}: ${text}` : text);
    const none: Entry = [
      label("unchecked"),
      ["attention", "No check is configured or detected. Give one with --test."],
    ];
    return [
      ...(checks.length > 0 ? checks.map((check): Entry => [label(check.name), ["plain", check.command]]) : [none]),
      ...(setup ? [[label("set-up"), ["dim", setup]] satisfies Entry] : []),
    ];
  });
}

function tasksText(view: TeamView, paint: Paint, width: number): string {
  const open = view.tasks.filter(({ status }) => status === "pending");
  const shown = open.slice(0, TASKS_SHOWN);
  const choices = Map.groupBy(shown, choiceOf);
  const room =
    width -
    labelWidth(
      shown.map(({ id }) => `├ ${id}`),
      width,
    );
  const entries = shown.flatMap((task, index): Entry[] => {
    const choice = choiceOf(task);
    const ways = (choice && choices.get(choice)) || [];
    const values = ways.flatMap(({ when = {} }) => Object.values(when).flat());
    const previous = shown[index - 1];
    if (!choice || ways.length < 2 || new Set(values).size < values.length) return [taskEntry(task, false, room)];
    const [chooser, field] = splitReference(choice);
    const [label, ...rest] = taskEntry(task, true, room);
    const lead: Entry = ["", ["dim", `Then one of these, by the ${field} that ${chooser} picks:`]];
    return [
      ...(previous && choiceOf(previous) === choice ? [] : [lead]),
      [`${task === ways.at(-1) ? "└" : "├"} ${label}`, ...rest],
    ];
  });
  const hidden = [
    open.length > TASKS_SHOWN && `${open.length - TASKS_SHOWN} more`,
    open.length < view.tasks.length && `${view.tasks.length - open.length} already finished`,
  ].filter(Boolean);
  if (view.tasks.length === 0) return "The lead adds them.";
  return [columns(entries, paint, width), hidden.length > 0 && paint("dim", `and ${hidden.join(", ")}`)]
    .filter(Boolean)
    .join("\n");
}

/** The one result that decides whether the task runs, if it waits for nothing else. */
function choiceOf({ when = {}, blockedBy }: TaskView): string | undefined {
  const [reference, ...others] = Object.keys(when);
  const alone = reference && others.length === 0 && blockedBy.join() === splitReference(reference)[0];
  return alone ? reference : undefined;
}

/** `room` is the width beside the label. A way is one of several tasks of which one runs. */
function taskEntry(task: TaskView, isWay: boolean, room: number): Entry {
  const conditions = Object.keys(task.when ?? {}).length;
  const asks = task.gates.at(-1) === "your answer";
  const gates = task.gates.slice(conditions, asks ? -1 : undefined);
  const who = task.member ?? task.role ?? (asks ? "you" : "Ropeteam");
  const [sentence = ""] = task.do.trim().split(/(?<=[.?])\s|\n/, 1);
  const [start, ...cut] = wrap(who === task.id ? sentence : `${who}: ${sentence}`, room - 2);
  const after = task.blockedBy.length > 0 ? [`after ${task.blockedBy.join(", ")}`] : [];
  const facts = [
    ...(isWay ? [] : [...after, ...task.gates.slice(0, conditions)]),
    ...(gates.length > 0 ? [`gates: ${gates.join(", ")}`] : []),
  ];
  const scope = task.owns ? [`owns ${scopeText(task.owns)}`] : [];
  const together = [...facts, ...scope].join(" · ");
  return [
    task.id,
    ["plain", task.steps?.join(" → ") ?? (isWay ? who : `${start}${cut.length > 0 ? " …" : ""}`)],
    ...(together.length <= room ? [together] : [facts.join(" · "), ...scope]).map((text): [Tone, string] => [
      "dim",
      text,
    ]),
  ];
}
