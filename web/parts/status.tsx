import type { ReactNode } from "react";
import type { TaskStatus } from "../../src/core/task.ts";
import { percent } from "../lib/format.ts";

type Tone = "good" | "bad" | "attention" | "active" | "plain" | "off";

const WORDS: Record<Exclude<Tone, "plain">, string[]> = {
  good: ["complete", "completed", "passed", "approved", "closed", "up", "good"],
  bad: ["failed", "timed-out", "broken", "dead", "lost", "objected", "unreadable", "Critical", "bad"],
  attention: [
    "needs you",
    "stalled",
    "interrupted",
    "draining",
    "flaky",
    "tolerated",
    "unchecked",
    "Major",
    "attention",
  ],
  active: ["running", "in_progress", "working"],
  off: ["skipped", "stopped", "deferred", "left"],
};
const TONES = new Map(Object.entries(WORDS).flatMap(([tone, words]) => words.map((word) => [word, tone as Tone])));

export const toneOf = (status: string): Tone => TONES.get(status) ?? "plain";
export const wordOf = (status: string): string => status.replace(/[_-]/, " ");

/** Each tone has its own shape, so that colour is never the only sign. */
const SHAPES: Record<Tone, string> = {
  good: "M5.2 8.2l2 2 3.6-4.2",
  bad: "M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6",
  attention: "M8 4.6v4M8 11.2v.1",
  active: "M8 4.5a3.5 3.5 0 0 1 0 7z",
  off: "M5.5 8h5",
  plain: "",
};

export function Icon({ status }: { status: string }): ReactNode {
  const tone = toneOf(status);
  return (
    <svg className={`icon ${tone}`} viewBox="0 0 16 16" role="img" aria-label={wordOf(status)}>
      <circle cx={8} cy={8} r={6.5} />
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Badge({ status }: { status: string }): ReactNode {
  return <span className={`badge ${toneOf(status)}`}>{wordOf(status)}</span>;
}

export type Counts = Partial<Record<TaskStatus, number>>;

export function progressText(counts: Counts): string {
  const total = Object.values(counts).reduce((sum, each) => sum + each, 0);
  return `${((counts.completed ?? 0) + (counts.skipped ?? 0)).toLocaleString("en")} of ${total.toLocaleString("en")}`;
}

export function TaskBar({ counts }: { counts: Counts }): ReactNode {
  return (
    <span className="bar">
      {(["completed", "skipped", "failed", "in_progress", "pending"] as const).map(
        (status) =>
          counts[status] && <i key={status} className={toneOf(status)} style={{ flexGrow: counts[status] }} />,
      )}
    </span>
  );
}

export function Meter({ used, limit }: { used: number; limit: number }): ReactNode {
  return (
    <span className="bar">
      <i className={used > 0.8 * limit ? "attention" : "active"} style={{ width: percent(used, limit) }} />
    </span>
  );
}
