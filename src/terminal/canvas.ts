import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { type Cell, type Paint, type Tone, table } from "../text/output.ts";
import { printable } from "../text/printable.ts";

/** Below this width, tables keep only their essential columns. */
const WIDE = 90;

/** Lays text out for one width. Whatever it is given goes through `paint`, and so cannot steer the terminal. */
export class Canvas {
  readonly paint: Paint;
  readonly width: number;
  readonly wide: boolean;

  constructor(paint: Paint, width: number) {
    this.paint = paint;
    this.width = width;
    this.wide = width >= WIDE;
  }

  /** Cuts a painted line to the width. */
  fit(line: string, width = this.width): string {
    return truncateToWidth(line, width, "…");
  }

  /** The start of any text, on one line. */
  line(tone: Tone, text: string): string {
    return this.paint(tone, this.#brief(text));
  }

  /** Painted text at both edges. The left gives way. */
  between(left: string, right: string): string {
    const room = this.width - visibleWidth(right);
    const start = this.fit(left, Math.max(0, room - 2));
    return start + " ".repeat(Math.max(0, room - visibleWidth(start))) + right;
  }

  heading(tone: Tone, title: string, aside = ""): string {
    return `${this.line(tone, title)}  ${this.line("dim", aside)}`;
  }

  table(rows: Cell[][]): string[] {
    const brief = (cell: Cell): Cell =>
      typeof cell === "string" ? this.#brief(cell) : [cell[0], this.#brief(cell[1])];
    const cells = rows.map((row) => row.map(brief));
    return rows.length > 0 ? table(this.paint, cells, visibleWidth).split("\n") : [];
  }

  /** `margin` starts every line. */
  wrap(tone: Tone, text: string, margin = ""): string[] {
    const safe = printable(text).replaceAll("\t", "  ");
    return wrapTextWithAnsi(safe, Math.max(2, this.width - margin.length)).map(
      (line) => this.paint("dim", margin) + this.paint(tone, line),
    );
  }

  /** At most `most` lines, however long the text is. The last then says `more`. */
  excerpt(tone: Tone, text: string, margin: string, most: number, more = "…"): string[] {
    const start = text.slice(0, 2 * most * this.width);
    const lines = this.wrap(tone, start, margin);
    const whole = lines.length <= most && start.length === text.length;
    return whole ? lines : [...lines.slice(0, most - 1), this.paint("dim", margin + more)];
  }

  #brief(text: string): string {
    return text.slice(0, 4 * this.width).replace(/\s+/g, " ");
  }
}
