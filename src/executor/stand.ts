import type { Session } from "../agents/driver.ts";
import { paragraphs } from "../briefs/quote.ts";
import type { Placement } from "../core/change.ts";
import type { JobOf, TurnOutcome } from "../core/jobs.ts";
import type { Workspace } from "../workspace/site.ts";
import type { Browser } from "./browser/index.ts";
import type { Casting, Host } from "./executor.ts";
import type { Machine } from "./machine.ts";
import { seatFor, turnFor } from "./seating.ts";

/** One member's workspace and agent. Whatever is asked of it happens in order, one thing at a time. */
export class Stand {
  readonly #machine: Machine;
  readonly #host: Host;
  readonly #member: string;
  readonly #closing = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();
  #placed?: { placement: Placement; workspace: Workspace };
  #seated?: { key: string; session: Session; browser?: Browser };
  #forced = false;

  constructor(machine: Machine, host: Host, member: string) {
    this.#machine = machine;
    this.#host = host;
    this.#member = member;
  }

  inWorkspace<Result>(
    placement: Placement,
    signal: AbortSignal,
    act: (workspace: Workspace) => Promise<Result>,
  ): Promise<Result> {
    return this.#inTurn(async () => {
      signal.throwIfAborted();
      const before = this.#placed?.placement.repo;
      if (before !== undefined && before !== placement.repo) await this.#leave();
      const workspace = await this.#machine.site(placement.repo).place(this.#member, placement, signal);
      this.#placed = { placement, workspace };
      return act(workspace);
    });
  }

  play(job: JobOf<"turn">, signal: AbortSignal): Promise<TurnOutcome> {
    return this.inWorkspace(job.placement, signal, async (workspace) => {
      const orders = await this.#host.openTurn(job.id);
      if (!orders) return { kind: "interrupted" };
      const session = await this.#seat(orders, workspace, job.readOnly, signal);
      const browser = this.#seated?.browser;
      const news = paragraphs(orders.news, browser?.begin(orders.app));
      const { turn, release } = turnFor(this.#host, { ...orders, news }, workspace, signal);
      turn.observe({ kind: "thinking" });
      const playing = session.turn(turn).catch((error: Error) => ({ kind: "crashed", error: error.message }) as const);
      const end = await this.#untilEnded(playing, signal);
      release();
      await browser?.end();
      // An agent that ignored the interrupt is asked once more, and then forced.
      if (!end) await this.#unseat(this.#graceMs / 10);
      if (end?.kind === "crashed") await this.#unseat(0);
      return end ?? { kind: "interrupted" };
    });
  }

  /** Whatever goes wrong here goes wrong again in the turn itself, where it is reported. */
  prepare(placement: Placement): void {
    const { signal } = this.#closing;
    this.inWorkspace(placement, signal, async (workspace) => {
      await this.#seat(await this.#host.casting(this.#member), workspace, false, signal);
    }).catch(() => {});
  }

  /** If saving fails, the site keeps the workspace, so nothing is lost. */
  vacate(): void {
    this.#inTurn(() => this.#leave()).catch(() => {});
  }

  /** True if the agent had to be forced. */
  async close(): Promise<boolean> {
    this.#closing.abort();
    await this.#inTurn(() => this.#unseat(this.#graceMs));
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

  async #seat(casting: Casting, workspace: Workspace, readOnly: boolean, signal: AbortSignal): Promise<Session> {
    const key = JSON.stringify([
      casting.conversation,
      casting.tools,
      casting.token,
      workspace.dir,
      workspace.env,
      readOnly,
    ]);
    if (this.#seated?.key === key) return this.#seated.session;
    // The last agent must be gone before the files are another conversation's.
    await this.#unseat(this.#graceMs);
    const driver = await this.#machine.driver(casting.player.agent);
    const plain = await seatFor(this.#machine, this.#host, casting, workspace, readOnly);
    const browser = casting.browser
      ? await (await import("./browser/index.ts")).withBrowser(plain, this.#host)
      : undefined;
    const seat = browser?.seat ?? plain;
    const { startup } = this.#machine.limits;
    const tooLong = new AbortController();
    const timer = setTimeout(() => tooLong.abort(), startup * 1000);
    try {
      this.#seated = { key, browser, session: await driver.start(seat, AbortSignal.any([signal, tooLong.signal])) };
      return this.#seated.session;
    } catch (error) {
      browser?.close();
      if (!tooLong.signal.aborted) throw error;
      throw new Error(`It did not answer its handshake within ${startup} s. ${(error as Error).message}`, {
        cause: error,
      });
    } finally {
      clearTimeout(timer);
    }
  }

  async #unseat(graceMs: number): Promise<void> {
    const { session, browser } = this.#seated ?? {};
    this.#seated = undefined;
    const forced = (await session?.close(graceMs)) ?? false;
    browser?.close();
    if (forced && graceMs > 0) this.#forced = true;
  }

  async #leave(): Promise<void> {
    await this.#unseat(this.#graceMs);
    if (this.#placed) await this.#machine.site(this.#placed.placement.repo).release(this.#member);
    this.#placed = undefined;
  }
}
