import { ProcessTerminal, TuiAltScreen } from "@earendil-works/pi-tui";
import type { Plan } from "../core/plan.ts";
import type { TeamFolder } from "../team/folders.ts";
import { operate } from "../team/operate.ts";
import { painter } from "../text/output.ts";
import { Feed } from "./feed.ts";
import { Panes } from "./panes.ts";
import { Screen, type ScreenOptions } from "./screen.ts";

export interface LiveOptions extends Pick<ScreenOptions, "guest" | "member"> {
  /** Default: the plan's. */
  teammateMode?: Plan["teammateMode"];
  /** `ended` is for a team that was being conducted and no longer is. The view stays until it is closed. */
  onLeave(how: "stop" | "detach" | "ended"): void;
}

export interface LiveView {
  /** Gives the terminal back, and closes the panes. It can be called again. */
  close(): Promise<void>;
}

const BELL = "\x07";

/** Takes over the terminal, and shows the team on it. */
export function openLiveView(folder: TeamFolder, { onLeave, teammateMode, ...options }: LiveOptions): LiveView {
  const terminal = new ProcessTerminal();
  // Without the mouse, the terminal's own selection and copying still work.
  const tui = new TuiAltScreen(terminal, true, undefined, { mouse: false });
  const redraw = (): void => tui.requestRender();
  const feed = new Feed(folder, () => {
    const latest = feed.view.questions.at(-1)?.id;
    if (latest && !rung.has(latest)) terminal.write(BELL);
    for (const { id } of feed.view.questions) rung.add(id);
    panes?.show(feed.view.members);
    redraw();
    if (conducted && !feed.view.conducted) onLeave("ended");
    conducted = feed.view.conducted;
  });
  let { conducted } = feed.view;
  const rung = new Set(feed.view.questions.map(({ id }) => id));
  const screen = new Screen({
    ...options,
    source: feed,
    paint: painter(process.stdout),
    height: () => terminal.rows,
    redraw,
    operate: (tool, input) => operate(folder, tool, input),
    leave: onLeave,
  });
  const mode = teammateMode ?? feed.plan.teammateMode;
  const wanted = mode === "tmux" || (mode === "auto" && process.env.TMUX);
  const panes =
    wanted && conducted
      ? new Panes(folder, feed.plan, (remark) => {
          screen.remark = remark;
          redraw();
        })
      : undefined;

  // A terminal that has hung up fails every read and change of mode, and the team must still stop in good order.
  process.stdin.on("error", () => {});
  tui.setLayoutRoot(screen);
  tui.setFocus(screen);
  tui.start();
  panes?.show(feed.view.members);
  const clock = setInterval(redraw, 1000);

  async function close(): Promise<void> {
    clearInterval(clock);
    feed.close();
    // Replies to the library's queries, and keys still on their way, would go to the shell.
    await terminal.drainInput(500, 30);
    tui.stop({ preserveScreen: true });
    await panes?.close();
  }
  let closed: Promise<void> | undefined;
  return { close: () => (closed ??= close()) };
}
