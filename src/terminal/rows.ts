// How a member and a task look as a row of a table.
import type { Cell, Tone } from "../text/output.ts";
import { MARKS } from "../text/summary.ts";
import type { MemberStatus, MemberView } from "../views/members.ts";
import type { TaskView } from "../views/task.ts";
import { evidenceOf, playerName } from "../views/words.ts";
import type { Said } from "./conversations.ts";

const MEMBER_TONES: Record<MemberStatus, Tone> = {
  working: "good",
  waiting: "plain",
  idle: "dim",
  "not started": "dim",
  stopped: "dim",
  stalled: "bad",
  dead: "bad",
};

export function memberStatus({ status, paused }: MemberView): [Tone, string] {
  return paused ? ["attention", "interrupted"] : [MEMBER_TONES[status], status];
}

export function pointer(selected: boolean): Cell {
  return ["bold", selected ? "›" : " "];
}

export function memberRow(member: MemberView, selected: boolean, latest: Said | undefined, wide: boolean): Cell[] {
  const { name, role, task = "", unread, spend, cost } = member;
  return [
    pointer(selected),
    [selected ? "bold" : "plain", name],
    ["dim", wide && !name.startsWith(role) ? role : ""],
    memberStatus(member),
    task,
    ["dim", wide ? playerName(member) : ""],
    ["dim", spend.turns > 0 ? cost : ""],
    ["dim", [unread > 0 && `${unread} unread`, latest && doing(latest)].filter(Boolean).join(", ")],
  ];
}

function doing(said: Said): string {
  if (said.kind === "tool-started") return `${said.tool} ${said.detail}`;
  return said.kind === "text" ? (said.text.trim().split("\n").at(-1) ?? "") : "";
}

export function taskRow(task: TaskView, wide: boolean): Cell[] {
  const { status, note, gates } = task;
  const ahead = status === "pending" || status === "in_progress";
  const evidence = status === "failed" ? [] : evidenceOf(task);
  const said = [...(ahead ? [note, ...evidence] : [...evidence, note])].filter(Boolean).join(", ");
  const toPass = ahead && evidence.length === 0 && gates.length > 0 ? `gates: ${gates.join(", ")}` : "";
  return [
    " ",
    MARKS[status],
    task.id,
    ["dim", wide ? (task.member ?? task.role ?? "") : ""],
    ["dim", wide && task.spend.usd > 0 ? task.cost : ""],
    [
      status === "failed" ? "bad" : status === "pending" || status === "skipped" ? "dim" : "plain",
      [said, toPass].filter(Boolean).join(" · "),
    ],
  ];
}
