import type { Locator, Page } from "playwright-core";
import { clip, paragraphs, quote } from "../../briefs/quote.ts";
import { refuse } from "../../core/refusal.ts";
import type { BrowserInput } from "./tool.ts";

const PAGE_CHARACTERS = 16_000;
const PROBLEMS_KEPT = 40;
const ACTION_MS = 5000;
/** A development server may build a page when it is first asked for. */
const NAVIGATION_MS = 60_000;
const SETTLE_MS = 300;

/** One page of the app, as text in and out. */
export class Tab {
  readonly page: Page;
  readonly #origin: string;
  readonly #problems: string[] = [];
  #dialogs: string[] = [];

  constructor(page: Page, origin: string) {
    this.page = page;
    this.#origin = origin;
    page.setDefaultTimeout(ACTION_MS);
    page.setDefaultNavigationTimeout(NAVIGATION_MS);
    const note = (problem: string): void => {
      if (this.#problems.push(clip(problem, 500)) > PROBLEMS_KEPT) this.#problems.shift();
    };
    page.on("pageerror", (error) => note(`Uncaught ${error}`));
    page.on("requestfailed", (request) => note(`${request.url()} failed: ${request.failure()?.errorText}`));
    page.on("console", (message) => {
      const { url } = message.location();
      if (message.type() === "error" && !url.endsWith("/favicon.ico")) note(`${message.text()} (${url})`);
    });
    page.on("dialog", (dialog) => {
      this.#dialogs = [...this.#dialogs.slice(-4), `Accepted the ${dialog.type()} "${clip(dialog.message(), 300)}"`];
      dialog.accept().catch(() => {});
    });
  }

  get problems(): string[] {
    return this.#problems;
  }

  /** Does what a user could, and gives the page as it then is. */
  async act({ action, target, text }: BrowserInput): Promise<string> {
    const { page } = this;
    if (action === "open") await page.goto(this.#address(target ?? "/"));
    if (action === "back") await page.goBack();
    if (action === "click") await this.#find(target).click();
    if (action === "press") await page.keyboard.press(text ?? refuse("Give the key as text, such as Enter."));
    if (action === "type") {
      const [field, value] = [this.#find(target), text ?? refuse("Give what to type as text.")];
      const isChoice = await field.evaluate((element) => element.tagName === "SELECT");
      await (isChoice ? field.selectOption(value) : field.fill(value));
    }
    if (action !== "read") await page.waitForTimeout(SETTLE_MS);
    const content = clip(await page.ariaSnapshot({ mode: "ai" }), PAGE_CHARACTERS);
    const errors = this.#problems.length;
    return paragraphs(
      quote("the page", paragraphs(page.url(), ...this.#dialogs.splice(0), content || "(empty)")),
      errors > 0 && `Console errors so far: ${errors}. The action "console" lists them.`,
    );
  }

  #address(target: string): string {
    const url = URL.parse(target.replace("//127.0.0.1:", "//localhost:"), this.#origin);
    return url?.href.startsWith(`${this.#origin}/`)
      ? url.href
      : refuse(`The browser opens only the app, at ${this.#origin}. Give a path, such as /.`);
  }

  #find(target = refuse("Give the element as target: its ref from the page, such as e5.") as string): Locator {
    const ref = /^\[?(?:ref=)?((?:f\d+)?e\d+)\]?$/.exec(target.trim())?.[1];
    return this.page.locator(ref ? `aria-ref=${ref}` : target);
  }
}
