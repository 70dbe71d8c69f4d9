import { randomUUID } from "node:crypto";
import type { Turn, TurnEnd } from "../driver.ts";
import { activityOf, requestOf } from "./activities.ts";
import type { Channel } from "./channel.ts";
import type { Meter } from "./meter.ts";
import type { HookInput, Output, Result, Retry } from "./protocol.ts";

export type RunEnd = TurnEnd | { kind: "unauthorised"; error: string };

/** Claude Code swaps a hook's longer text for the name of a file. */
const HOOK_CHARACTERS = 9500;
const MOST_RETRIES = 6;

/** One prompt, until the model stops. Mail is taken only while Claude Code waits for us, so it cannot race the end. */
export class Run {
  readonly ended: Promise<RunEnd>;
  /** Messages that Claude Code has not yet put in the conversation, by id. */
  readonly unread = new Map<string, string>();
  readonly #end = Promise.withResolvers<RunEnd>();
  readonly #channel: Channel;
  readonly #meter: Meter;
  readonly #turn: Turn;
  /** The ids of the tool calls that were permitted and have not ended. */
  readonly #tools = new Set<string>();
  /** Each resolves when its result is in the conversation. */
  readonly #teamCalls = new Map<string, PromiseWithResolvers<void>>();
  /** Of the latest reply's tool calls: those that leave the member nothing to do, and whether any failed. */
  #batch = { ending: new Set<string>(), failed: false };
  #isWindingDown = false;
  #working = false;
  #stopping: RunEnd | undefined;
  #taking: Promise<void> | undefined;
  #resetsAt: number | undefined;
  #failure: string | undefined;

  constructor(channel: Channel, meter: Meter, turn: Turn) {
    this.#channel = channel;
    this.#meter = meter;
    this.#turn = turn;
    this.ended = this.#end.promise;
  }

  /** `client_composed` keeps text as text: no `@file` is expanded, and no `/command` is run. */
  say(content: string): void {
    const uuid = randomUUID();
    this.unread.set(uuid, content);
    if (this.#stopping) return;
    this.#channel.send({ type: "user", uuid, client_composed: true, message: { role: "user", content } });
  }

  async stop(end: RunEnd): Promise<void> {
    if (this.#stopping) return;
    this.#stopping = end;
    // An interrupt would discard a team tool's result, and the mail in it.
    await Promise.all(this.#teamCalls.values().map(({ promise }) => promise));
    await this.#channel.request({ subtype: "interrupt", cancel_queued: true }).catch(() => {});
    await this.#taking;
    // A prompt that was cancelled in the queue gets no result.
    if (!this.#working) this.#end.resolve(end);
  }

  /** Throws if the call's result could no longer reach the model. */
  beginTeamCall(id: string | undefined): void {
    if (this.#stopping) throw new Error("Not run: the turn was interrupted.");
    if (id) this.#teamCalls.set(id, Promise.withResolvers());
  }

  endAfter(id: string): void {
    this.#batch.ending.add(id);
  }

  /** Stops once the tools that are running have finished. */
  windDown(): void {
    this.#isWindingDown = true;
    if (this.#tools.size === 0) void this.stop({ kind: "interrupted" });
  }

  crash(error: string): void {
    this.#end.resolve(this.#isWindingDown ? { kind: "interrupted" } : { kind: "crashed", error });
  }

  hear(output: Output): void {
    const { observe } = this.#turn;
    switch (output.type) {
      case "command_lifecycle":
        if (output.state !== "started") return;
        this.#working = true;
        this.unread.delete(output.command_uuid);
        return;
      case "stream_event":
        if (output.event.type === "content_block_delta") observe({ kind: "thinking" });
        this.#meter.follow(output.event, observe);
        return;
      case "assistant":
        this.#failure = output.error;
        if (!output.error) for (const block of output.message.content) observe(activityOf(block));
        return;
      case "user":
        for (const block of typeof output.message.content === "string" ? [] : output.message.content) {
          if (block.type !== "tool_result") continue;
          observe(activityOf(block));
          this.#batch.failed ||= block.is_error === true;
          this.#tools.delete(block.tool_use_id);
          this.#teamCalls.get(block.tool_use_id)?.resolve();
        }
        if (this.#isWindingDown) this.windDown();
        return;
      case "rate_limit_event":
        this.#resetsAt = output.rate_limit_info.status === "rejected" ? output.rate_limit_info.resetsAt : undefined;
        return;
      case "system":
        observe({ kind: "thinking" });
        if (output.subtype === "api_retry") this.#retrying(output);
        return;
      case "result":
        this.#working = false;
        void this.#finish(output);
    }
  }

  async hook(input: HookInput): Promise<unknown> {
    const output = (fields: object): unknown => ({
      hookSpecificOutput: { hookEventName: input.hook_event_name, ...fields },
    });
    if (input.hook_event_name === "PreToolUse") {
      const verdict = await this.#turn.permit(requestOf(input.tool_name, input.tool_input));
      if (!verdict.allowed) return output({ permissionDecision: "deny", permissionDecisionReason: verdict.reason });
      this.#tools.add(input.tool_use_id);
      return output({ permissionDecision: "allow" });
    }
    if (input.hook_event_name === "SessionStart") {
      const brief = await this.#turn.currentBrief();
      if (brief.length < HOOK_CHARACTERS) return output({ additionalContext: brief });
      this.say(brief);
    } else if (!this.#stopping) {
      const taking = this.#turn.mailbox.take().then((mail) => (mail ? this.say(mail) : undefined));
      this.#taking = taking.catch((error: Error) => this.crash(error.message));
      await this.#taking;
      const { ending, failed } = this.#batch;
      this.#batch = { ending: new Set(), failed: false };
      // A report made in the same breath as a call that failed was made blind.
      const isOver = !failed && this.unread.size === 0 && ending.has(input.tool_calls.at(-1)?.tool_use_id ?? "");
      if (isOver) return { continue: false, stopReason: "Your report ended that turn." };
    }
    return {};
  }

  /** Claude Code would wait out a rate limit unseen, and retry anything else for hours. */
  #retrying({ error_status: status, error, retry_delay_ms, usage_limit, attempt }: Retry): void {
    const words = `Claude Code: ${error} (${status ? `HTTP ${status}` : "no connection"})`;
    if (status === 429) {
      const retryInMs = waitUntil(usage_limit?.resets_at ?? this.#resetsAt) ?? retry_delay_ms;
      void this.stop({ kind: "rate-limited", error: words, retryInMs });
    } else if (status === 401 && attempt > 1) void this.stop({ kind: "unauthorised", error: words });
    else if (attempt > MOST_RETRIES)
      void this.stop({ kind: status === 529 ? "rate-limited" : "crashed", error: words });
  }

  async #finish(result: Result): Promise<void> {
    // With a message still queued, Claude Code goes straight on.
    const goesOn = this.unread.size > 0 && !this.#stopping;
    await this.#meter.settle(result, this.#turn.observe);
    await this.#taking;
    if (!goesOn) this.#end.resolve(this.#stopping ?? this.#endOf(result));
  }

  #endOf({ is_error, result, errors, subtype, api_error_status: status }: Result): RunEnd {
    if (!is_error) return { kind: "ended" };
    const error = result || errors?.join("\n") || subtype;
    if (status === 429 || this.#failure === "rate_limit") {
      return { kind: "rate-limited", error, retryInMs: waitUntil(this.#resetsAt) };
    }
    return { kind: this.#failure === "authentication_failed" ? "unauthorised" : "crashed", error };
  }
}

function waitUntil(seconds: number | undefined): number | undefined {
  return seconds === undefined ? undefined : Math.max(0, seconds * 1000 - Date.now());
}
