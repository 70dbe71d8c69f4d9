// What `run`, `resume`, `retry` and `sync` share: conducting a team from the command line, and saying how it ended.
import type { Plan } from "../core/plan.ts";
import { conductTeam } from "../team/conduct.ts";
import { detachTeam } from "../team/detach.ts";
import type { TeamFolder } from "../team/folders.ts";
import { readTeam } from "../team/read.ts";
import type { LiveView } from "../terminal/live.ts";
import { hasScreen } from "../text/confirm.ts";
import { printJson, progressPrinter } from "../text/output.ts";
import type { TeamView } from "../views/team.ts";
import { EXIT, SIGNALS } from "./exit.ts";
import { printInBackground, report } from "./report.ts";

export { report };

export interface ConductFlags {
  json?: boolean;
  detach?: boolean;
  wait?: boolean;
  teammateMode?: Plan["teammateMode"];
}

export async function conductAndReport(folder: TeamFolder, flags: ConductFlags): Promise<number> {
  const live = hasScreen() && !flags.json && !flags.detach;
  if (!live && flags.teammateMode === "tmux")
    process.stderr.write(
      "Panes need the live view. For them, run on a terminal: ropeteam attach --teammate-mode tmux\n",
    );
  if (!flags.detach) {
    const { view, detached } = await conduct(folder, flags, live);
    // The team may have ended by itself in the meantime.
    if (!detached || view.status === "complete" || view.status === "failed") return report(view, flags);
  }
  await detachTeam(folder, process.env);
  const view = readTeam(folder);
  if (flags.json) printJson(view);
  else printInBackground(view);
  return EXIT.ok;
}

/** With progress lines, as a step of another command. */
export async function conductHere(folder: TeamFolder, flags: ConductFlags): Promise<TeamView> {
  return (await conduct(folder, flags, false)).view;
}

async function conduct(
  folder: TeamFolder,
  { wait, teammateMode }: ConductFlags,
  live: boolean,
): Promise<{ view: TeamView; detached: boolean }> {
  const terminal = live ? await import("../terminal/live.ts") : undefined;
  const interrupt = new AbortController();
  let screen: LiveView | undefined;
  let detached = false;
  async function leave(how: "stop" | "detach"): Promise<void> {
    detached = how === "detach";
    interrupt.abort();
    await screen?.close();
    process.stderr.write(
      detached ? "Moving the team to the background.\n" : "Stopping the members. Interrupt again to leave at once.\n",
    );
  }
  function onSignal(): void {
    // The sandbox ends with this process, and a resume finds the work, so a second signal need not wait.
    if (interrupt.signal.aborted) process.exit(EXIT.interrupted);
    void leave("stop");
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    const { stragglers, ...view } = await conductTeam(folder, {
      env: process.env,
      signal: interrupt.signal,
      wait: wait || live,
      onStep: live ? undefined : progressPrinter(process.stderr),
      onStart() {
        if (interrupt.signal.aborted) return;
        screen = terminal?.openLiveView(folder, {
          teammateMode,
          onLeave: (how) => (how === "ended" ? screen?.close() : leave(how)),
        });
      },
    }).finally(() => screen?.close());
    if (stragglers.length > 0)
      process.stderr.write(`These did not stop when asked, and were forced: ${stragglers.join(", ")}\n`);
    return { view, detached };
  } finally {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
