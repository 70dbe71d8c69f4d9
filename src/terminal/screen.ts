import { type Component, type Focusable, Input, type KeyId, matchesKey, visibleWidth } from "@earendil-works/pi-tui";
import type { OperationName } from "../conductor/operations.ts";
import type { Paint, Tone } from "../text/output.ts";
import { printable } from "../text/printable.ts";
import type { MemberView } from "../views/members.ts";
import { Canvas } from "./canvas.ts";
import { header, keyHints } from "./chrome.ts";
import type { Source } from "./feed.ts";
import { overview, type Target } from "./overview.ts";
import { conversationPage, type Page, questionPage, tasksPage } from "./pages.ts";

export interface ScreenOptions {
  source: Source;
  paint: Paint;
  height(): number;
  redraw(): void;
  /** Rejects with the reason when it is refused. */
  operate(tool: OperationName, input: unknown): Promise<string>;
  leave(how: "stop" | "detach"): void;
  /** The team is another process's, so stopping it takes a second Ctrl+C. */
  guest?: boolean;
  /** Opens on this member's conversation. */
  member?: string;
}

/** With fewer rows, as in a pane, only the page and the input are drawn. */
const ROOMY = 14;
const NOTICE_MS = 6000;
/** Someone who has just selected a member is about to type to it. */
const CHOICE_MS = 5000;
const PASTE = /^(\p{Cc}\[200~)(.*)(\p{Cc}\[201~)$/su;

/** The live view: it draws a team, and turns keys into operations. */
export class Screen implements Component, Focusable {
  readonly capturesViewportInput = true;
  focused = true;
  /** Stays above the input for as long as it is set. */
  remark?: string;
  readonly #options: ScreenOptions;
  readonly #input = new Input({ prompt: "" });
  readonly #seen = new Set<string>();
  #page: "overview" | "tasks" | "selected";
  #target?: Target;
  /** The first line shown, once the user has scrolled. */
  #top?: number;
  #shown = { top: 0, rows: 1, last: 0, follows: false };
  #notice?: { tone: Tone; text: string; until: number };
  #stopAsked = false;
  #selectedAt = 0;

  constructor(options: ScreenOptions) {
    this.#options = options;
    this.#page = options.member ? "selected" : "overview";
    this.#target = options.member ? { kind: "member", id: options.member } : undefined;
    this.#input.focused = true;
  }

  invalidate(): void {}

  render(width: number): string[] {
    const { source, paint, height } = this.#options;
    const canvas = new Canvas(paint, width);
    this.#settleTarget();
    const roomy = height() >= ROOMY;
    const top = roomy ? header(source, canvas) : this.#page === "overview" ? header(source, canvas).slice(0, 1) : [];
    const notice = this.#notice && this.#notice.until > Date.now() ? this.#notice : undefined;
    const bottom = [
      ...(this.remark ? canvas.excerpt("attention", this.remark, "", 3) : []),
      ...(notice ? canvas.excerpt(notice.tone, notice.text, "", 3) : []),
      ...(roomy ? [paint("dim", "─".repeat(width))] : []),
      this.#prompt(canvas),
      ...(roomy ? [keyHints(this.#hints(), canvas)] : []),
    ];
    const rows = Math.max(0, height() - top.length - bottom.length);
    const body = this.#body(canvas, rows, roomy).slice(0, rows);
    const lines = [...top, ...body, ...Array(rows - body.length).fill(""), ...bottom];
    return lines.map((line) => (visibleWidth(line) > width ? canvas.fit(line) : line));
  }

  handleInput(data: string): void {
    const typed = this.#input.getValue();
    const stopAsked = this.#stopAsked && Date.now() < (this.#notice?.until ?? 0);
    this.#stopAsked = false;
    this.#notice = undefined;
    const { source, leave } = this.#options;
    const keys: Partial<Record<KeyId, () => unknown>> = {
      "shift+up": () => this.#select(-1),
      "shift+down": () => this.#select(1),
      up: () => (this.#page === "overview" ? this.#select(-1) : this.#scroll(-1)),
      down: () => (this.#page === "overview" ? this.#select(1) : this.#scroll(1)),
      pageUp: () => this.#scroll(-this.#shown.rows),
      pageDown: () => this.#scroll(this.#shown.rows),
      enter: () =>
        typed.trim() ? this.#send(typed) : this.#turnTo(this.#page === "selected" ? "overview" : "selected"),
      escape: () => this.#escape(),
      "ctrl+t": () => this.#turnTo(this.#page === "tasks" ? "overview" : "tasks"),
      "shift+tab": () => this.#operate("set_delegate_mode", { delegate: !source.view.delegate }),
      "ctrl+c": () => (typed ? this.#input.setValue("") : this.#stop(stopAsked)),
      "ctrl+d": () => (typed ? this.#input.handleInput(data) : leave("detach")),
    };
    const act = Object.entries(keys).find(([key]) => matchesKey(data, key as KeyId))?.[1];
    if (act) act();
    // The input would join a paste's lines with nothing between them.
    else
      this.#input.handleInput(
        data.replace(PASTE, (_, open, text, close) => open + printable(text.replace(/[\r\n]+/g, " ")) + close),
      );
  }

  #body(canvas: Canvas, rows: number, roomy: boolean): string[] {
    const page = this.#openPage(canvas);
    if (!page) return overview(this.#options.source, this.#target, canvas, rows);
    const gap = roomy ? [""] : [];
    const size = Math.max(1, rows - 1 - gap.length);
    const last = Math.max(0, page.length - size);
    const top = Math.min(this.#top ?? (page.follows ? last : 0), last);
    this.#shown = { top, rows: size, last, follows: page.follows ?? false };
    const place = last > 0 && !(page.follows && top === last) ? `${top + 1}–${top + size} of ${page.length}` : "";
    return [...gap, canvas.between(page.title, canvas.paint("dim", place)), ...page.lines(top, top + size)];
  }

  #openPage(canvas: Canvas): Page | undefined {
    const { source } = this.#options;
    if (this.#page !== "selected") return this.#page === "tasks" ? tasksPage(source.view, canvas) : undefined;
    const member = this.#member();
    if (member) return conversationPage(member, source.conversation(member.name), canvas);
    const question = source.view.questions.find(({ id }) => id === this.#target?.id);
    return question && questionPage(question, canvas);
  }

  #prompt(canvas: Canvas): string {
    const target = this.#target;
    const label =
      target?.kind === "question"
        ? canvas.line("attention", `Answer ${target.id}`)
        : canvas.line("bold", target ? `To ${target.id}` : "No members yet");
    const start = `${canvas.fit(label, Math.floor(canvas.width / 2))} › `;
    return start + this.#input.render(Math.max(1, canvas.width - visibleWidth(start)))[0];
  }

  #hints(): [string, string][] {
    const read = this.#page === "selected" ? "back" : this.#target?.kind === "question" ? "read" : "conversation";
    const { conducted } = this.#options.source.view;
    const when = (holds: boolean, key: string, does: string): [string, string][] => (holds ? [[key, does]] : []);
    return [
      ["⇧↑↓", "select"],
      ["Enter", this.#input.getValue() ? "send" : read],
      ...when(this.#member()?.status === "working", "Esc", "interrupt"),
      ["^T", this.#page === "tasks" ? "back" : "tasks"],
      ["^D", conducted ? "detach" : "leave"],
      ...when(conducted, "^C", "stop"),
      ...when(this.#page !== "overview", "↑↓", "scroll"),
      ["⇧Tab", "delegate"],
    ];
  }

  #targets(): Target[] {
    const { questions, members } = this.#options.source.view;
    return [
      ...questions.map(({ id }): Target => ({ kind: "question", id })),
      ...members.map(({ name }): Target => ({ kind: "member", id: name })),
    ];
  }

  #indexIn(targets: Target[]): number {
    return targets.findIndex(({ kind, id }) => kind === this.#target?.kind && id === this.#target.id);
  }

  #member(): MemberView | undefined {
    const target = this.#target;
    return target?.kind === "member"
      ? this.#options.source.view.members.find(({ name }) => name === target.id)
      : undefined;
  }

  /** A new question takes the selection, but never from under text that is meant for someone else. */
  #settleTarget(): void {
    if (this.#target && this.#input.getValue()) return;
    const targets = this.#targets();
    if (this.#indexIn(targets) < 0) {
      this.#target = targets[0];
      if (this.#page === "selected") this.#turnTo("overview");
    }
    if (this.#page !== "overview" || Date.now() < this.#selectedAt + CHOICE_MS) return;
    const fresh = targets.filter(({ kind, id }) => kind === "question" && !this.#seen.has(id));
    if (fresh[0] && this.#target?.kind !== "question") this.#target = fresh[0];
    for (const { id } of fresh) this.#seen.add(id);
  }

  #select(by: number): void {
    const targets = this.#targets();
    this.#selectedAt = Date.now();
    this.#target = targets.at((this.#indexIn(targets) + by) % targets.length);
    if (this.#page === "selected") this.#top = undefined;
  }

  #scroll(by: number): void {
    const { last, follows } = this.#shown;
    const top = Math.max(0, Math.min(this.#shown.top + by, last));
    this.#shown.top = top;
    this.#top = follows && top === last ? undefined : top;
  }

  #turnTo(page: "overview" | "tasks" | "selected"): void {
    this.#page = page;
    this.#top = undefined;
  }

  #escape(): void {
    const member = this.#page === "tasks" ? undefined : this.#member();
    if (member?.status === "working") void this.#operate("interrupt", { member: member.name });
    else this.#turnTo("overview");
  }

  #stop(asked: boolean): void {
    const { guest, source, leave } = this.#options;
    this.#stopAsked = source.view.conducted && guest === true && !asked;
    if (this.#stopAsked) this.#say("attention", "Ctrl+C again stops the team. Ctrl+D leaves it running.");
    else leave(source.view.conducted ? "stop" : "detach");
  }

  async #send(text: string): Promise<void> {
    if (!this.#target) return this.#say("bad", "There is nobody to message yet.");
    const { kind, id } = this.#target;
    this.#input.setValue("");
    const taken = await (kind === "question"
      ? this.#operate("answer", { question: id, text })
      : this.#operate("send_message", { to: id, text }));
    // What was refused comes back, to be corrected.
    if (!taken && !this.#input.getValue()) this.#input.handleInput(`\x1b[200~${text}\x1b[201~`);
  }

  async #operate(tool: OperationName, input: unknown): Promise<boolean> {
    try {
      this.#say("good", await this.#options.operate(tool, input));
      return true;
    } catch (error) {
      this.#say("bad", (error as Error).message);
      return false;
    }
  }

  #say(tone: Tone, text: string): void {
    this.#notice = { tone, text, until: Date.now() + NOTICE_MS };
    this.#options.redraw();
  }
}
