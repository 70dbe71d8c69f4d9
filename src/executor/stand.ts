import { existsSync } from "node:fs";
import path from "node:path";
import type { Session } from "../agents/driver.ts";
import { paragraphs } from "../briefs/quote.ts";
import type { Placement } from "../core/change.ts";
import type { JobOf, TurnOutcome } from "../core/jobs.ts";
import type { Workspace } from "../workspace/site.ts";
import { type Agent, keyOf, startAgent } from "./agent.ts";
import type { Casting, Host } from "./executor.ts";
import { watchFiles } from "./file-activity.ts";
import type { Machine } from "./machine.ts";
import { turnFor } from "./seating.ts";
import { Understudy } from "./understudy.ts";

/** One member's workspace and agent. Whatever is asked of it happens in order, one thing at a time. */
export class Stand {
  readonly #machine: Machine;
  readonly #host: Host;
  readonly #member: string;
  readonly #closing = new AbortController();
  readonly #understudy: Understudy;
  #queue: Promise<unknown> = Promise.resolve();
  #placed?: { placement: Placement; workspace: Workspace };
  /** Resolves once the latest turn has its agent, or never will. */
  seating = Promise.resolve();
  #seated?: Agent;
  /** No turn has had the workspace since it was placed. */
  #isReady = false;
  #forced = false;

  constructor(machine: Machine, host: Host, member: string) {
    this.#machine = machine;
    this.#host = host;
    this.#member = member;
    this.#understudy = new Understudy(machine, host);
  }

  inWorkspace<Result>(
    placement: Placement,
    signal: AbortSignal,
    act: (workspace: Workspace) => Promise<Result>,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      // A set-up that was started ahead of time may hold the queue for minutes.
      const giveUp = (): void => reject(signal.reason);
      signal.addEventListener("abort", giveUp);
      this.#inTurn(async () => {
        signal.removeEventListener("abort", giveUp);
        signal.throwIfAborted();
        return act(await this.#place(placement, signal));
      }).then(resolve, reject);
    });
  }

  play(job: JobOf<"turn">, signal: AbortSignal): Promise<TurnOutcome> {
    const seating = Promise.withResolvers<void>();
    this.seating = seating.promise;
    return this.inWorkspace<TurnOutcome>(job.placement, signal, async (workspace) => {
      this.#isReady = false;
      const orders = await this.#host.openTurn(job.id);
      if (!orders) return { kind: "interrupted" };
      const session = await this.#seat(orders, workspace, job.readOnly, signal);
      seating.resolve();
      const browser = this.#seated?.browser;
      const news = paragraphs(orders.news, browser?.begin(orders.app));
      const { turn, release } = turnFor(this.#host, { ...orders, news }, workspace, signal);
      const alive = (): void => turn.observe({ kind: "thinking" });
      alive();
      const unwatch = watchFiles(this.#machine, this.#member, workspace, alive);
      const playing = session.turn(turn).catch((error: Error) => ({ kind: "crashed", error: error.message }) as const);
      const end = await this.#untilEnded(playing, signal);
      unwatch();
      release();
      await browser?.end();
      // An agent that ignored the interrupt is asked once more, and then forced.
      if (!end) await this.#unseat(this.#graceMs / 10);
      if (end?.kind === "crashed") await this.#unseat(0);
      // The turn may have changed what set-up depends on. Looking now leaves the next message nothing to wait for.
      if (end?.kind === "ended") this.inWorkspace(job.placement, this.#closing.signal, async () => {}).catch(() => {});
      return end ?? { kind: "interrupted" };
    }).finally(seating.resolve);
  }

  /** Holds back whatever is asked of it next. */
  waitFor(pause: () => Promise<void>): void {
    void this.#inTurn(pause);
  }

  /** Whatever goes wrong here goes wrong again in the turn itself, where it is reported. */
  prepare(placement: Placement): void {
    this.inWorkspace(placement, this.#closing.signal, async () => {
      const casting = await this.#host.casting(this.#member);
      if (this.#seated?.conversation !== casting.conversation) await this.#unseat(this.#graceMs);
      this.#startAhead(casting);
    }).catch(() => {});
  }

  /** Starts the agent of the member's next conversation, while this one goes on. */
  prepareAgent(): void {
    this.#host
      .casting(this.#member)
      .then(async (casting) => {
        await this.seating;
        this.#startAhead(casting);
      })
      .catch(() => {});
  }

  /** If saving fails, the site keeps the workspace, so nothing is lost. */
  vacate(): void {
    this.#inTurn(() => this.#leave()).catch(() => {});
  }

  /** True if the agent had to be forced. */
  async close(): Promise<boolean> {
    this.#closing.abort();
    await this.#inTurn(() => Promise.all([this.#unseat(this.#graceMs), this.#understudy.dismiss()]));
    return this.#forced;
  }

  get #graceMs(): number {
    return this.#machine.limits.shutdownGrace * 1000;
  }

  #inTurn<Result>(act: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(act);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Gives nothing if the turn was interrupted and the agent let the grace period pass. */
  async #untilEnded<End>(playing: Promise<End>, signal: AbortSignal): Promise<End | undefined> {
    const { promise: overdue, resolve } = Promise.withResolvers<undefined>();
    let timer: NodeJS.Timeout | undefined;
    const wait = (): void => {
      timer = setTimeout(() => resolve(undefined), this.#graceMs);
    };
    if (signal.aborted) wait();
    else signal.addEventListener("abort", wait, { once: true });
    const end = await Promise.race([playing, overdue]);
    clearTimeout(timer);
    signal.removeEventListener("abort", wait);
    return end;
  }

  async #place(placement: Placement, signal: AbortSignal): Promise<Workspace> {
    const before = this.#placed;
    if (before && before.placement.repo !== placement.repo) await this.#leave();
    const stays = before === this.#placed && before?.placement.id === placement.id;
    if (stays && this.#isReady && existsSync(path.join(before.workspace.dir, ".git"))) return before.workspace;
    this.#isReady = false;
    // With an understudy waiting, a move is the end of this conversation.
    const [workspace] = await Promise.all([
      this.#machine.site(placement.repo).place(this.#member, placement, signal),
      !stays && this.#understudy.isWaiting && this.#unseat(this.#graceMs),
    ]);
    this.#placed = { placement, workspace };
    this.#isReady = true;
    return workspace;
  }

  /** A second agent in the present conversation would miss the rest of it. */
  #startAhead(casting: Casting): void {
    if (!this.#placed || this.#closing.signal.aborted || this.#seated?.conversation === casting.conversation) return;
    this.#understudy.start(casting, this.#placed.workspace);
  }

  async #seat(casting: Casting, workspace: Workspace, readOnly: boolean, signal: AbortSignal): Promise<Session> {
    if (this.#seated?.key === keyOf(casting, workspace, readOnly)) return this.#seated.session;
    // The last agent must be gone before the files are another conversation's.
    await this.#unseat(this.#graceMs);
    const spare = await this.#understudy.take(casting, workspace, readOnly, signal);
    this.#seated = spare ?? (await startAgent(this.#machine, this.#host, casting, workspace, readOnly, signal));
    return this.#seated.session;
  }

  async #unseat(graceMs: number): Promise<void> {
    const agent = this.#seated;
    this.#seated = undefined;
    if ((await agent?.close(graceMs)) && graceMs > 0) this.#forced = true;
  }

  async #leave(): Promise<void> {
    const placed = this.#placed;
    this.#placed = undefined;
    await Promise.all([this.#unseat(this.#graceMs), this.#understudy.dismiss()]);
    if (placed) await this.#machine.site(placed.placement.repo).release(this.#member);
  }
}
