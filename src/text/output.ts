import { styleText } from "node:util";
import type { Step } from "../core/events.ts";
import type { State } from "../core/state.ts";
import type { Place } from "../team/folders.ts";
import type { TranscriptEntry } from "../team/transcripts.ts";
import { type Progress, progressOf } from "../views/progress.ts";
import { printable } from "./printable.ts";

export type Tone = Progress["tone"] | "dim" | "bold";
/** Makes text safe for a terminal, and colours it if the stream is one that wants colour. */
export type Paint = (tone: Tone, text: string) => string;

const STYLES = { plain: "none", good: "green", bad: "red", attention: "yellow", dim: "dim", bold: "bold" } as const;

export function painter(stream: NodeJS.WriteStream): Paint {
  const colours = stream.isTTY && stream.hasColors();
  return (tone, text) =>
    colours && tone !== "plain" ? styleText(STYLES[tone], printable(text), { validateStream: false }) : printable(text);
}

export function here(): Place {
  return { cwd: process.cwd(), env: process.env };
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  // JSON escapes the old control characters, but not those above 127 that terminals also obey.
  const json = JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined);
  process.stdout.write(`${json.replace(/[\u007f-\u009f]/g, (found) => `\\u00${found.charCodeAt(0).toString(16)}`)}\n`);
}

export function indent(text: string, by = "  "): string {
  return text.replace(/^(?=.)/gm, by);
}

/** The width to lay text out for. Long lines are hard to read, even where they fit. */
export function widthOf(stream: NodeJS.WriteStream): number {
  return Math.max(30, Math.min(stream.columns || 100, 120));
}

/** Breaks text between words. A word that is too long, such as a path, stays whole. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.trim().split(/\s+/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Text, or text with a tone. */
export type Cell = string | [Tone, string];

const WIDEST_COLUMN = 48;

/** Lines up rows, and leaves out the columns that are empty. `measure` gives the columns that a text takes. */
export function table(paint: Paint, rows: Cell[][], measure = (text: string): number => text.length): string {
  const cells = rows.map((row) =>
    row.map((cell) => {
      const [tone, text]: [Tone, string] = typeof cell === "string" ? ["plain", cell] : cell;
      const shown = printable(text).replace(/\s+/g, " ");
      return { tone, text: shown, width: measure(shown) };
    }),
  );
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, { width }] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, Math.min(width, WIDEST_COLUMN));
  const line = (row: (typeof cells)[number]): string =>
    row
      .flatMap(({ tone, text, width }, column) =>
        widths[column] ? (text && paint(tone, text)) + " ".repeat(Math.max(0, widths[column] - width)) : [],
      )
      .join("  ")
      .trimEnd();
  return cells.map(line).join("\n");
}

export interface TimedProgress extends Progress {
  /** Since the team began. */
  seconds: number;
}

export function progressIn({ at, events }: Step, state: State): TimedProgress[] {
  const seconds = Math.max(0, Math.round((at - state.startedAt) / 1000));
  return events.flatMap((event) => progressOf(event, state) ?? []).map((progress) => ({ ...progress, seconds }));
}

export function progressLine(paint: Paint, { seconds, tone, subject, text }: TimedProgress): string {
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`.padStart(5);
  return `${paint("dim", time)}  ${paint("bold", subject.padEnd(10))} ${paint(tone, text.replace(/\s+/g, " "))}`;
}

/** Writes a line for each thing that happens. */
export function progressPrinter(stream: NodeJS.WriteStream): (step: Step, state: State) => void {
  const paint = painter(stream);
  return (step, state) => {
    for (const progress of progressIn(step, state)) stream.write(`${progressLine(paint, progress)}\n`);
  };
}

/** What a transcript's entry adds to a stream. */
export function transcriptText(paint: Paint, entry: TranscriptEntry): string {
  if (entry.kind === "prompt") return `\n${paint("dim", indent(entry.text, "> "))}\n\n`;
  if (entry.kind === "text") return paint("plain", entry.text);
  if (entry.kind === "tool-started") return `\n${paint("bold", entry.tool)} ${paint("plain", entry.detail)}\n`;
  return `${paint(entry.failed ? "bad" : "dim", indent(entry.output.trim()))}\n`;
}
