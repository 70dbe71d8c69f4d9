// The pages that scroll: all tasks, a conversation, and a question in full.
import { neededTasks } from "../text/summary.ts";
import type { MemberView } from "../views/members.ts";
import type { TeamView } from "../views/team.ts";
import { playerName } from "../views/words.ts";
import type { Canvas } from "./canvas.ts";
import type { Said } from "./conversations.ts";
import { memberStatus, taskRow } from "./rows.ts";

export interface Page {
  title: string;
  length: number;
  /** Until the user scrolls, it shows its end. */
  follows?: boolean;
  lines(from: number, to: number): string[];
}

const PROMPT_LINES = 12;
const OUTPUT_LINES = 6;
const TEXT_LINES = 400;

function pageOf(title: string, all: string[]): Page {
  return { title, length: all.length, lines: (from, to) => all.slice(from, to) };
}

export function tasksPage(view: TeamView, canvas: Canvas): Page {
  const tasks = neededTasks(view);
  const title = canvas.heading("bold", "All tasks");
  if (tasks.length === 0) return pageOf(title, canvas.wrap("dim", "There are no tasks yet.", "  "));
  return {
    title,
    length: tasks.length,
    lines: (from, to) => canvas.table(tasks.slice(from, to).map((task) => taskRow(task, canvas.wide))),
  };
}

export function questionPage({ id, text, task, member }: TeamView["questions"][number], canvas: Canvas): Page {
  const about = [member && `from ${member}`, task && `on ${task}`].filter(Boolean).join(" ");
  return pageOf(canvas.heading("attention", `Question ${id}`, about), canvas.wrap("plain", text, "  "));
}

export function conversationPage(member: MemberView, said: Said[], canvas: Canvas): Page {
  const facts = [member.task, member.spend.usd > 0 && member.cost, member.role, playerName(member)].filter(Boolean);
  const title = `${canvas.line("bold", member.name)}  ${canvas.heading(...memberStatus(member), facts.join(" · "))}`;
  const lines = said.flatMap((entry) => drawn(entry, canvas));
  return {
    ...pageOf(title, lines.length > 0 ? lines : canvas.wrap("dim", "Nothing has been said yet.", "  ")),
    follows: true,
  };
}

/** Wrapping is the dear part of a frame, and only the last entry is new. */
const drawings = new WeakMap<Said, { width: number; lines: string[] }>();

function drawn(entry: Said, canvas: Canvas): string[] {
  const kept = drawings.get(entry);
  if (kept?.width === canvas.width) return kept.lines;
  const lines = draw(entry, canvas);
  drawings.set(entry, { width: canvas.width, lines });
  return lines;
}

/** Every line has a margin, so that no agent can draw what looks like a part of the view. */
function draw(entry: Said, canvas: Canvas): string[] {
  switch (entry.kind) {
    case "prompt":
      return ["", ...canvas.excerpt("dim", entry.text.trim(), "│ ", PROMPT_LINES), ""];
    case "text":
      return canvas.excerpt("plain", entry.text.trim(), "  ", TEXT_LINES);
    case "tool-started":
      return [`● ${canvas.line("bold", entry.tool)} ${canvas.line("plain", entry.detail)}`];
    case "tool-ended":
      return canvas.excerpt(entry.failed ? "bad" : "dim", entry.output.trim(), "    ", OUTPUT_LINES);
  }
}
