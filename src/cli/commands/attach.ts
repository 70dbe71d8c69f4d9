import { getMember } from "../../core/lookup.ts";
import type { Plan } from "../../core/plan.ts";
import { teamStatus } from "../../core/status.ts";
import { findTeam, type TeamFolder } from "../../team/folders.ts";
import { followTeam } from "../../team/follow.ts";
import { stopTeam } from "../../team/operate.ts";
import { readState, readTeam } from "../../team/read.ts";
import { tailTranscript, watchTranscripts } from "../../terminal/conversations.ts";
import type { LiveOptions } from "../../terminal/live.ts";
import { hasScreen } from "../../text/confirm.ts";
import { here, painter, progressPrinter, transcriptText } from "../../text/output.ts";
import { EXIT, SIGNALS } from "../exit.ts";
import { printInBackground, report } from "../report.ts";

export async function attach(
  team: string | undefined,
  name: string | undefined,
  { teammateMode, pane }: { teammateMode?: Plan["teammateMode"]; pane?: boolean },
): Promise<number> {
  const folder = findTeam(here(), team);
  const member = name === undefined ? undefined : getMember(readState(folder), name).name;
  if (!hasScreen()) {
    await followInLines(folder, member);
    return report(readTeam(folder), {});
  }
  if (pane && !readTeam(folder).conducted) return EXIT.ok;

  const how = await watchLive(folder, { member, teammateMode: pane ? "in-process" : teammateMode });
  if (how === "stop") {
    process.stderr.write("Stopping the members.\n");
    await stopTeam(folder);
  }
  const view = readTeam(folder);
  if (!view.conducted) return report(view, {});
  printInBackground(view);
  return EXIT.ok;
}

type Leaving = Parameters<LiveOptions["onLeave"]>[0];

async function watchLive(folder: TeamFolder, options: Omit<LiveOptions, "onLeave">): Promise<Leaving> {
  const { openLiveView } = await import("../../terminal/live.ts");
  const { promise: left, resolve: onLeave } = Promise.withResolvers<Leaving>();
  const detach = (): void => onLeave("detach");
  const screen = openLiveView(folder, { ...options, guest: true, onLeave });
  for (const signal of SIGNALS) process.on(signal, detach);
  const how = await left;
  await screen.close();
  for (const signal of SIGNALS) process.off(signal, detach);
  return how;
}

/** Prints the history and then what happens, until the team ends or can go no further without the user. */
async function followInLines(folder: TeamFolder, member: string | undefined): Promise<void> {
  const { stdout } = process;
  const paint = painter(stdout);
  const { promise: over, resolve: end } = Promise.withResolvers<void>();
  const endIfOver = (): void => {
    if (!follower.conducted || teamStatus(follower.state) !== "running") end();
  };
  const follower = followTeam(folder, endIfOver, member ? undefined : progressPrinter(stdout));
  const read = member
    ? tailTranscript(folder, member, (entries) =>
        stdout.write(entries.map((each) => transcriptText(paint, each)).join("")),
      )
    : undefined;
  const watcher = read && watchTranscripts(folder, read);
  // Whoever read the pipe, such as `head`, has gone.
  stdout.once("error", () => end());
  void read?.();
  endIfOver();
  await over;
  follower.close();
  watcher?.close();
  await read?.();
}
