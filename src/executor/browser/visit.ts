import { writeFile } from "node:fs/promises";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Seat } from "../../agents/driver.ts";
import { clip, paragraphs, quote } from "../../briefs/quote.ts";
import { Refusal, refuse } from "../../core/refusal.ts";
import type { Seen } from "../executor.ts";
import { type App, startApp } from "./app.ts";
import { type Chromium, findChromium, startChromium } from "./chromium.ts";
import { Tab } from "./tab.ts";
import { type BrowserInput, parseBrowserInput } from "./tool.ts";

const SCREENSHOTS = 30;
const STUCK_MS = 75_000;
const WITHOUT =
  "So nothing can be tried in a browser, and the receipt will say so. Read the change for faults instead, mark every criterion as not tried, and report DONE_WITH_CONCERNS unless you find one that blocks.";

/** The app and the browser of one turn. */
export interface Visit {
  /** What the member is told as the turn begins. */
  notice: string;
  /** Rejects with what the member should read. */
  call(input: unknown): Promise<string>;
  end(): Promise<unknown>;
}

export function beginVisit(seat: Seat, command: string | undefined, record: (seen: Seen) => void): Visit {
  const program = findChromium(seat.userEnv);
  if (command && program) return new LiveVisit(seat, startApp(command, seat), program, record);
  const problem = command
    ? "No Chromium or Chrome was found: put one on PATH, or name it in ROPETEAM_BROWSER."
    : 'The project has no command that starts its app: set "app" in .ropeteam/config.yaml.';
  record({ problem });
  const notice = `${problem} ${WITHOUT}`;
  return { notice, call: async () => refuse(notice), end: async () => {} };
}

class LiveVisit implements Visit {
  readonly notice: string;
  readonly #seat: Seat;
  readonly #app: App;
  readonly #program: string;
  readonly #record: (seen: Seen) => void;
  #chromium?: Promise<Chromium>;
  #tab?: Tab;
  #queue: Promise<unknown> = Promise.resolve();
  #screenshots = 0;
  #over = false;

  constructor(seat: Seat, app: App, program: string, record: (seen: Seen) => void) {
    this.#seat = seat;
    this.#app = app;
    this.#program = program;
    this.#record = record;
    this.notice = `The app has been started from your workspace, at ${app.url}, and runs until this turn ends. Begin with the browser tool's "open", which waits for it.`;
  }

  /** Agents may make several calls at once, and mean them in order. */
  call(input: unknown): Promise<string> {
    const result = this.#queue.then(() => this.#perform(parseBrowserInput(input)));
    this.#queue = result.catch(() => {});
    return result.catch((error: Error) => {
      if (error instanceof Refusal) throw error;
      const words = quote("the browser", clip(stripVTControlCharacters(error.message), 800));
      return refuse(`${words}\nThat did not work. Use "read" to see the page and its refs now.`);
    });
  }

  end(): Promise<unknown> {
    this.#over = true;
    return Promise.allSettled([this.#app.stop(), this.#closeBrowser()]);
  }

  /** The next `open` starts a new one. */
  async #closeBrowser(): Promise<void> {
    const starting = this.#chromium;
    [this.#chromium, this.#tab] = [undefined, undefined];
    await (await starting)?.stop();
  }

  async #perform(input: BrowserInput): Promise<string> {
    const tab = input.action === "open" ? await this.#ready() : this.#tab;
    if (!tab) refuse('No page is open. Begin with the action "open".');
    if (input.action === "screenshot") return this.#screenshot(tab, input.text);
    if (input.action === "console") {
      const output = this.#app.output();
      const errors = tab.problems.length > 0 ? quote("the page", tab.problems.join("\n")) : "No console errors.";
      return paragraphs(errors, output && quote("the app", output));
    }
    // A page whose script never returns would hold the call for ever.
    const stuck = setTimeout(() => this.#closeBrowser(), STUCK_MS);
    const page = await tab.act(input).finally(() => clearTimeout(stuck));
    if (input.action === "open") this.#record({ opened: clip(tab.page.url(), 500) });
    return page;
  }

  async #ready(): Promise<Tab> {
    const problem = await this.#app.problem();
    if (this.#over) refuse("Your turn is over. Stop now.");
    if (problem) {
      this.#record({ problem });
      const advice = "If this change broke it, that is a Critical finding. Otherwise report BLOCKED with this error.";
      refuse(paragraphs(problem, quote("the app", this.#app.output()), advice));
    }
    this.#chromium ??= startChromium(this.#program, this.#seat);
    const page = await (await this.#chromium).page.catch((error: Error) => {
      const problem = `The browser (${this.#program}) did not start: ${error.message}`;
      if (!this.#over) this.#record({ problem });
      return refuse(`${problem}\n${WITHOUT}`);
    });
    this.#tab ??= new Tab(page, this.#app.url);
    return this.#tab;
  }

  async #screenshot({ page }: Tab, text: string | undefined): Promise<string> {
    if (++this.#screenshots > SCREENSHOTS) refuse(`${SCREENSHOTS} screenshots are the most for a turn. Use "read".`);
    const png = await page.screenshot({ timeout: 20_000 });
    const caption = clip(text?.trim() || (await page.title()) || page.url(), 200);
    this.#record({ png: png.toString("base64"), caption, url: clip(page.url(), 500) });
    // The member can write in this folder, so the name must be new: a link under it is then not followed.
    const file = path.join(this.#seat.env.TMPDIR ?? "", `screenshot-${Date.now()}-${this.#screenshots}.png`);
    await writeFile(file, png, { flag: "wx" });
    return `The screenshot is in the receipt. To look at it, read ${file}`;
  }
}
