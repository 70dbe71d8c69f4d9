import { styleText } from "node:util";
import type { Step } from "../core/events.ts";
import type { State } from "../core/state.ts";
import type { Place } from "../team/folders.ts";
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

/** Lines up rows. A cell is text, or text with a tone. */
export function table(paint: Paint, rows: (string | [Tone, string])[][]): string {
  const cells = rows.map((row) =>
    row
      .map((cell): [Tone, string] => (typeof cell === "string" ? ["plain", cell] : cell))
      .map(([tone, text]) => ({ tone, text: text.replace(/\s+/g, " ") })),
  );
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, { text }] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, Math.min(text.length, 48));
  const line = (row: (typeof cells)[number]): string =>
    row
      .flatMap(({ tone, text }, column) =>
        widths[column] ? paint(tone, text) + " ".repeat(Math.max(0, widths[column] - text.length)) : [],
      )
      .join("  ")
      .trimEnd();
  return cells.map(line).join("\n");
}

/** Writes a line for each thing that happens. */
export function progressPrinter(stream: NodeJS.WriteStream): (step: Step, state: State) => void {
  const paint = painter(stream);
  return ({ at, events }, state) => {
    for (const { tone, subject, text } of events.flatMap((event) => progressOf(event, state) ?? [])) {
      const seconds = Math.max(0, Math.round((at - state.startedAt) / 1000));
      const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`.padStart(5);
      stream.write(`${paint("dim", time)}  ${paint("bold", subject.padEnd(10))} ${paint(tone, text)}\n`);
    }
  };
}
