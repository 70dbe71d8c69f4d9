import { painter, print, printJson } from "../text/output.ts";
import { reportText, summaryText } from "../text/summary.ts";
import type { TeamView } from "../views/team.ts";
import { EXIT_OF } from "./exit.ts";

/** Says how the team ended, and gives the exit code for that. */
export function report(view: TeamView, { json }: { json?: boolean }): number {
  const { stdout, stderr } = process;
  if (json) {
    printJson(view);
    // A failure is still explained to whoever reads the log.
    if (view.status !== "complete") stderr.write(`\n${summaryText(view, painter(stderr))}\n`);
  } else if (view.branch) stdout.write(`\n${summaryText(view, painter(stdout))}\n`);
  else {
    // Stdout holds the report alone, so that it can be saved or piped.
    stderr.write(`\n${summaryText(view, painter(stderr), "")}\n\n`);
    const text = reportText(view, painter(stdout));
    if (text) stdout.write(`${text}\n`);
  }
  return EXIT_OF[view.status];
}

export function printInBackground({ team }: TeamView): void {
  print(`Team ${team} runs in the background.\nWatch: ropeteam attach ${team}\nStop:  ropeteam stop ${team}`);
}
