// A tmux pane for each member. A pane only runs `ropeteam attach`, so closing one never touches the team.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Plan } from "../core/plan.ts";
import { CLI } from "../executor/tool-shim.ts";
import type { TeamFolder } from "../team/folders.ts";
import type { MemberView } from "../views/members.ts";

const LEAST_COLUMNS = 100;
/** With its border. */
const LEAST_ROWS = 6;
const PRINT_ID = ["-d", "-P", "-F", "#{pane_id}"];

async function tmux(...args: string[]): Promise<string> {
  // tmux takes a word that ends in a semicolon for the end of a command.
  const words = args.map((word) => word.replace(/;$/, "\\;"));
  return (await promisify(execFile)("tmux", words, { timeout: 10_000 })).stdout.trim();
}

/** Inside tmux the panes go beside the view. Outside it they get a session of their own. */
export class Panes {
  readonly #folder: TeamFolder;
  readonly #plan: Plan;
  readonly #remark: (text: string | undefined) => void;
  /** By member. One that the user has closed stays here, and so is not opened again. */
  readonly #panes = new Map<string, string>();
  #beside = process.env.TMUX && process.env.TMUX_PANE;
  #session?: string;
  #wanted = "";
  #work = Promise.resolve();
  #over = false;

  /** `remark` gets what the user should know, such as why a member has no pane. */
  constructor(folder: TeamFolder, plan: Plan, remark: (text: string | undefined) => void) {
    this.#folder = folder;
    this.#plan = plan;
    this.#remark = remark;
  }

  /** Opens and closes panes to match the members. */
  show(members: MemberView[]): void {
    const names = members.filter(({ status }) => status !== "stopped").map(({ name }) => name);
    if (names.join() === this.#wanted) return;
    this.#wanted = names.join();
    this.#work = this.#work
      .then(() => (this.#over ? undefined : this.#match(names)))
      .catch(({ code, stderr, message }) => {
        this.#over = true;
        const cause = code === "ENOENT" ? "tmux is not installed" : `tmux failed (${(stderr || message).trim()})`;
        this.#remark(`No panes: ${cause}. Every member is in this view.`);
      });
  }

  async close(): Promise<void> {
    this.#over = true;
    await this.#work;
    // A pane leaves by itself when the team ends, so it may be gone.
    await Promise.allSettled(
      this.#session
        ? [tmux("kill-session", "-t", `=${this.#session}`)]
        : [...this.#panes.values()].map((pane) => tmux("kill-pane", "-t", pane)),
    );
  }

  async #match(names: string[]): Promise<void> {
    const beside = this.#beside || (await this.#openSession());
    for (const [name, pane] of this.#panes) {
      if (names.includes(name)) continue;
      this.#panes.delete(name);
      await tmux("kill-pane", "-t", pane).catch(() => {});
    }
    for (const name of names) if (!this.#panes.has(name) && (this.#over || !(await this.#open(name, beside)))) break;
    const without = names.filter((name) => !this.#panes.has(name)).length;
    const remarks = [
      this.#session && `Panes: tmux attach -t ${this.#session} (in iTerm2: tmux -CC attach).`,
      without > 0 &&
        `The window is too small for ${without} of ${names.length} panes (${LEAST_COLUMNS} columns, and ${LEAST_ROWS} rows each). Every member is in this view.`,
    ];
    this.#remark(remarks.filter(Boolean).join(" ") || undefined);
  }

  /** False if there is no room. The members share one column, and the user's other panes are left as they are. */
  async #open(member: string, beside: string): Promise<boolean> {
    const listed = await tmux("list-panes", "-t", beside, "-F", "#{pane_id} #{pane_width} #{pane_height}");
    const all = listed.split("\n").map((line) => {
      const [id = "", width, height] = line.split(" ");
      return { id, width: Number(width), rows: Number(height) + 1 };
    });
    const ours = new Set(this.#panes.values());
    const column = all.filter(({ id }) => ours.has(id));
    const view = all.find(({ id }) => id === beside);
    const last = column.at(-1);
    const fits = last
      ? column.reduce((sum, { rows }) => sum + rows, 0) >= (column.length + 1) * LEAST_ROWS
      : view && view.width >= LEAST_COLUMNS && view.rows >= LEAST_ROWS;
    if (!fits) return false;
    const where = last ? ["-v", "-t", last.id] : ["-h", "-t", beside];
    const pane = await tmux("split-window", ...where, ...PRINT_ID, ...this.#command(member));
    this.#panes.set(member, pane);
    if (last) await tmux("select-layout", "-E", "-t", pane);
    return true;
  }

  async #openSession(): Promise<string> {
    const name = `ropeteam-${this.#plan.team.replace(/\W/g, "-")}-${process.pid}`;
    const size = ["-x", "200", "-y", "60"];
    this.#beside = await tmux("new-session", "-s", name, ...size, ...PRINT_ID, ...this.#command());
    this.#session = name;
    return this.#beside;
  }

  /** As several words, so that no shell reads them. A pane has the tmux server's environment, not this process's. */
  #command(...member: string[]): string[] {
    const { NO_COLOR } = process.env;
    const env = [`ROPETEAM_HOME=${this.#folder.home}`, ...(NO_COLOR ? [`NO_COLOR=${NO_COLOR}`] : [])];
    const attach = [process.execPath, CLI, "attach", "--pane", "--", this.#plan.team, ...member];
    return ["-c", this.#plan.root.replaceAll("#", "##"), ...env.flatMap((each) => ["-e", each]), ...attach];
  }
}
