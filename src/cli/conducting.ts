// What `run`, `resume`, `retry` and `sync` share: conducting a team from the command line, and saying how it ended.
import { conductTeam } from "../team/conduct.ts";
import { detachTeam } from "../team/detach.ts";
import type { TeamFolder } from "../team/folders.ts";
import { readTeam } from "../team/read.ts";
import type { TeamView } from "../views/team.ts";
import { EXIT, EXIT_OF } from "./exit.ts";
import { painter, print, printJson, progressPrinter } from "./output.ts";
import { summaryText } from "./summary.ts";

export interface ConductFlags {
  json?: boolean;
  detach?: boolean;
  wait?: boolean;
}

export async function conductAndReport(folder: TeamFolder, flags: ConductFlags): Promise<number> {
  if (!flags.detach) return report(await conductHere(folder, flags), flags);
  await detachTeam(folder, process.env);
  const view = readTeam(folder);
  if (flags.json) printJson(view);
  else
    print(
      `Team ${view.team} runs in the background.\nWatch: ropeteam attach ${view.team}\nStop:  ropeteam stop ${view.team}`,
    );
  return EXIT.ok;
}

export async function conductHere(folder: TeamFolder, { wait }: ConductFlags): Promise<TeamView> {
  const interrupt = new AbortController();
  const onSignal = (): void => {
    // The sandbox ends with this process, and a resume finds the work, so a second signal need not wait.
    if (interrupt.signal.aborted) process.exit(EXIT.interrupted);
    process.stderr.write("Stopping the members. Interrupt again to leave at once.\n");
    interrupt.abort();
  };
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, onSignal);
  try {
    const { stragglers, ...view } = await conductTeam(folder, {
      env: process.env,
      signal: interrupt.signal,
      wait,
      onStep: progressPrinter(process.stderr),
    });
    if (stragglers.length > 0)
      process.stderr.write(`These did not stop when asked, and were forced: ${stragglers.join(", ")}\n`);
    return view;
  } finally {
    for (const signal of signals) process.off(signal, onSignal);
  }
}

export function report(view: TeamView, { json }: ConductFlags): number {
  if (json) printJson(view);
  // With --json, a failure is still explained to whoever reads the log.
  const stream = json ? process.stderr : process.stdout;
  if (!json || view.status !== "complete") stream.write(`\n${summaryText(view, painter(stream))}\n`);
  return EXIT_OF[view.status];
}
