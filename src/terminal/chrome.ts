// What every page has above and below it.
import { visibleWidth } from "@earendil-works/pi-tui";
import { STATUS_TONES, taskCount } from "../text/summary.ts";
import { duration } from "../views/words.ts";
import type { Canvas } from "./canvas.ts";
import type { Source } from "./feed.ts";

const BAR = 12;

/** The count of questions and the cost are here, so that they show on every page. */
export function header({ view, seconds }: Source, canvas: Canvas): string[] {
  const { paint } = canvas;
  const { done, all } = taskCount(view);
  const filled = Math.floor((BAR * done) / Math.max(1, all));
  const asked = view.questions.length;
  const status = asked > 0 ? `${asked} question${asked > 1 ? "s" : ""}` : view.status;
  const roomy = canvas.width >= 60;
  const limit = roomy ? paint("dim", ` of $${view.limits.usd}`) : "";
  const bar = paint("good", "━".repeat(filled)) + paint("dim", "─".repeat(BAR - filled));
  const figures = [
    canvas.wide && bar,
    canvas.width >= 44 && `${done}/${all}${roomy ? " tasks" : ""}`,
    roomy && (seconds < 59 ? `${Math.floor(seconds)} s` : duration(seconds)),
    view.cost === "unknown" ? paint("bold", "cost unknown") : canvas.line("bold", view.cost) + limit,
  ];
  const notes = [
    !view.conducted && view.status !== "complete" && `not running: ropeteam resume ${view.team}`,
    !view.delegate && "delegate mode off",
    !view.sandbox && "not sandboxed",
  ];
  const right = figures.filter(Boolean).join("  ");
  const name = canvas.fit(
    canvas.line("bold", view.team),
    Math.max(8, canvas.width - visibleWidth(right) - status.length - 4),
  );
  return [
    canvas.between(`${name}  ${paint(asked > 0 ? "attention" : STATUS_TONES[view.status], status)}`, right),
    canvas.between(canvas.line("dim", view.goal), canvas.line("attention", notes.filter(Boolean).join(" · "))),
  ];
}

/** As many as fit, the first ones first. */
export function keyHints(hints: [key: string, does: string][], canvas: Canvas): string {
  let line = "";
  for (const [key, does] of hints) {
    const longer = `${line}${line && "  "}${key} ${canvas.paint("dim", does)}`;
    if (visibleWidth(longer) <= canvas.width) line = longer;
  }
  return line;
}
