// The first page: what needs the user, what is stuck and why, who does what, and what has just happened.

import type { TaskStatus } from "../core/task.ts";
import { progressLine } from "../text/output.ts";
import { neededTasks } from "../text/summary.ts";
import type { MemberStatus } from "../views/members.ts";
import type { TeamView } from "../views/team.ts";
import type { Canvas } from "./canvas.ts";
import type { Source } from "./feed.ts";
import { memberRow, pointer, taskRow } from "./rows.ts";

/** Whom typing goes to. */
export interface Target {
  kind: "question" | "member";
  id: string;
}

interface Section {
  /** The rows that it could fill, without its heading. */
  wants: number;
  /** Its share of the spare rows. */
  weight: number;
  /** The heading, and at most `rows` more lines. */
  draw(rows: number): string[];
}

const QUESTION_LINES = 14;
/** Who and what is shown first, where not all fit. */
const MEMBERS_FIRST: MemberStatus[] = ["dead", "stalled", "working", "waiting", "idle", "not started", "stopped"];
const TASKS_FIRST: TaskStatus[] = ["in_progress", "failed", "pending", "completed", "skipped"];

export function overview(source: Source, target: Target | undefined, canvas: Canvas, height: number): string[] {
  const sections = [
    questions(source.view, target, canvas),
    stuck(source.view, canvas),
    members(source, target, canvas),
    tasks(source.view, canvas),
    recent(source, canvas),
  ].filter(({ wants }) => wants > 0);
  const gap = height >= 4 * sections.length ? [""] : [];
  const rows = share(sections, height, 1 + gap.length);
  return sections.flatMap((section, index) => (rows[index] ? [...gap, ...section.draw(rows[index])] : []));
}

/** Deals the rows out in turns. Where not all sections fit, the first ones get them. */
function share(sections: Section[], height: number, heading: number): number[] {
  const rows = sections.map(() => 0);
  let left = height;
  for (let before = -1; before !== left; ) {
    before = left;
    for (const [index, { wants, weight }] of sections.entries()) {
      const has = rows[index] ?? 0;
      const entry = has === 0 ? heading : 0;
      const more = Math.min(weight, wants - has, left - entry);
      if (more <= 0) continue;
      rows[index] = has + more;
      left -= more + entry;
    }
  }
  return rows;
}

/** At most `most` items, `chosen` among them, in their own order. */
function foremost<Item extends { status: string }>(
  all: Item[],
  order: Item["status"][],
  most: number,
  chosen?: Item,
): Item[] {
  const ranked = new Set([
    ...(chosen ? [chosen] : []),
    ...order.flatMap((status) => all.filter((each) => each.status === status)),
  ]);
  const shown = new Set(ranked.values().take(most));
  return all.filter((each) => shown.has(each));
}

function questions(view: TeamView, target: Target | undefined, canvas: Canvas): Section {
  const index = view.questions.findIndex(({ id }) => target?.kind === "question" && id === target.id);
  const paused = view.members.filter((member) => member.paused).map(({ name }) => name);
  const waiting = paused.length > 0 ? [`Interrupted, and waiting for a message: ${paused.join(", ")}`] : [];
  const lines = (question: TeamView["questions"][number], most: number): string[] => {
    const selected = question === view.questions[index];
    const start = canvas.table([[pointer(selected), ["attention", question.id]]])[0];
    const margin = " ".repeat(question.id.length + 5);
    if (!selected || most < 2) return [`${start}  ${canvas.line("plain", question.text)}`];
    const [first = "", ...rest] = canvas.excerpt("plain", question.text.trim(), margin, most, "… Enter shows it all");
    return [`${start}  ${first.replace(margin, "")}`, ...rest];
  };
  const open = view.questions[index];
  const count = view.questions.length + waiting.length;
  return {
    wants: count + (open ? lines(open, QUESTION_LINES).length - 1 : 0),
    weight: 4,
    draw(rows) {
      const size = open ? Math.ceil(rows / 2) : rows;
      const shown = view.questions.slice(Math.max(0, index + 1 - size)).slice(0, size);
      const spare = rows - shown.length - waiting.length + 1;
      const hidden = view.questions.length - shown.length;
      return [
        canvas.heading("attention", "Needs you", hidden > 0 ? `${hidden} more` : ""),
        ...shown.flatMap((question) => lines(question, spare)),
        ...waiting.map((text) => `   ${canvas.line("attention", text)}`),
      ].slice(0, rows + 1);
    },
  };
}

function stuck(view: TeamView, canvas: Canvas): Section {
  const failed = view.tasks.filter(({ status, role }) => status === "failed" && role);
  const all = [
    ...failed.map(({ id, note }) => [id, note]),
    ...view.members.flatMap(({ name, status, task }) =>
      status === "dead" || status === "stalled" ? [[name, `${status}${task ? ` on ${task}` : ""}`]] : [],
    ),
    ...(view.hindrance ? [["cluster", view.hindrance]] : []),
    ...view.rateLimits.map(({ agent, until }) => [agent, `rate-limited until ${new Date(until).toLocaleTimeString()}`]),
  ];
  return {
    wants: all.length,
    weight: 2,
    draw(rows) {
      const hints = [
        all.length > rows && `${all.length - rows} more`,
        failed[0] && `ropeteam retry ${view.team} ${failed[0].id}`,
      ];
      return [
        canvas.heading("bad", "Stuck", hints.filter(Boolean).join(" · ")),
        ...canvas.table(all.slice(0, rows).map(([who = "", why = ""]) => [" ", ["bad", who], why])),
      ];
    },
  };
}

function members(source: Source, target: Target | undefined, canvas: Canvas): Section {
  const all = source.view.members;
  const selected = all.find(({ name }) => target?.kind === "member" && name === target.id);
  const working = all.filter(({ status }) => status === "working");
  return {
    wants: all.length,
    weight: 2,
    draw(rows) {
      const shown = foremost(all, MEMBERS_FIRST, rows, selected).map((member) => {
        const said = member.status === "working" ? source.conversation(member.name) : [];
        const latest = said.findLast(({ kind }) => kind !== "tool-ended");
        return memberRow(member, member === selected, latest, canvas.wide);
      });
      const hidden = all.length > rows ? ` · ${all.length - rows} not shown` : "";
      return [
        canvas.heading("bold", "Members", `${working.length} of ${all.length} working${hidden}`),
        ...canvas.table(shown),
      ];
    },
  };
}

function tasks(view: TeamView, canvas: Canvas): Section {
  const all = neededTasks(view);
  return {
    wants: all.length,
    weight: 2,
    draw(rows) {
      return [
        canvas.heading("bold", "Tasks", all.length > rows ? `${all.length - rows} more with Ctrl+T` : ""),
        ...canvas.table(foremost(all, TASKS_FIRST, rows).map((task) => taskRow(task, canvas.wide))),
      ];
    },
  };
}

function recent({ recent }: Source, canvas: Canvas): Section {
  return {
    wants: recent.length,
    weight: 1,
    draw: (rows) => [
      canvas.heading("bold", "Latest"),
      ...recent.slice(-rows).map((each) => progressLine(canvas.paint, each)),
    ],
  };
}
