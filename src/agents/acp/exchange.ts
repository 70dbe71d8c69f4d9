import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  UsageUpdate,
} from "@agentclientprotocol/sdk";
import type { Seat, ToolRequest, Turn, TurnEnd } from "../driver.ts";
import { hasTool } from "../own-tools.ts";
import type { Connection, Listener } from "./connection.ts";
import type { Conversation } from "./conversation.ts";
import { endOf, type Failure } from "./failure.ts";
import type { Meter } from "./meter.ts";
import type { Profile, Sign } from "./profile.ts";
import { ToolCalls } from "./tool-calls.ts";

/** How long the agent may wait out a rate limit by itself before the team is told. */
const LIMIT_PATIENCE_MS = 3000;
/** A cancel that overtakes its prompt is ignored, so it is repeated. */
const CANCEL_EVERY_MS = 250;
const CANCEL_WITHIN_MS = 15_000;

/** What a session keeps from one prompt to the next. */
export interface Shared {
  seat: Seat;
  profile: Profile;
  agent: Connection;
  conversation: Conversation;
  model?: string;
  /** Dollars per token, to estimate what the agent does not report. */
  price?: number;
  /** Messages and reasons that the model has yet to see, in order. */
  owed: string[];
  /** The agent has compacted its context since the model last got the brief. */
  forgot: boolean;
  meter: Meter;
  /** Records that the model has answered in this workspace. */
  save(usd?: number): void;
}

interface PromptResponse {
  stopReason: string;
  usage?: { totalTokens: number } | null;
}

/** One prompt, until the agent stops. A turn takes several if a refusal ends one. */
export class Exchange implements Listener {
  /** Whether an agent that forgets failed prompts would keep this one, were it to stop now. */
  kept = false;
  readonly #shared: Shared;
  readonly #turn: Turn;
  readonly #tools: ToolCalls;
  readonly #stuck = Promise.withResolvers<TurnEnd>();
  readonly #cancelled = Promise.withResolvers<undefined>();
  readonly #prompts: Promise<void>[] = [];
  #steering = Promise.resolve();
  /** Steered in, but dropped by the agent if it stops before its next model call. */
  #unread: string[] = [];
  /** The agent is on its way out of this prompt, and calls the model no more. */
  #ending = false;
  #end: TurnEnd | undefined;
  #errorText: string | undefined;
  #finishing = false;
  #limitTimer: NodeJS.Timeout | undefined;
  #cancelTimer: NodeJS.Timeout | undefined;

  constructor(shared: Shared, turn: Turn) {
    this.#shared = shared;
    this.#turn = turn;
    this.#tools = new ToolCalls(shared.seat, shared.profile, (activity) => turn.observe(activity));
  }

  async run(text: string): Promise<TurnEnd> {
    this.#prompt(text);
    const stuck = await Promise.race([this.#settled(), this.#stuck.promise]);
    clearTimeout(this.#limitTimer);
    clearInterval(this.#cancelTimer);
    this.#tools.close();
    this.#shared.owed.unshift(...this.#unread);
    const failed = this.#errorText === undefined ? undefined : endOf({ message: this.#errorText.trim() });
    return stuck ?? this.#end ?? failed ?? { kind: "ended" };
  }

  /** Interrupts as soon as no tool is at work. */
  finish(): void {
    this.#finishing = true;
    if (!this.#tools.busy) this.cancel({ kind: "interrupted" });
  }

  cancel(end: TurnEnd): void {
    if (this.#cancelTimer) return;
    this.#end = end;
    this.kept = this.#tools.busy;
    this.#cancelled.resolve(undefined);
    this.#ending = true;
    const { agent, conversation } = this.#shared;
    const deadline = Date.now() + CANCEL_WITHIN_MS;
    const send = (): void => {
      if (Date.now() < deadline) agent.notify("session/cancel", { sessionId: conversation.sessionId });
      else this.#stuck.resolve({ kind: "crashed", error: "The agent did not stop when it was interrupted." });
    };
    this.#cancelTimer = setInterval(send, CANCEL_EVERY_MS).unref();
    send();
  }

  /** Hands over waiting mail, but only while a tool runs: at any other time the turn may be about to end. */
  steer(): Promise<void> {
    const { profile, owed } = this.#shared;
    const maySteer = (): boolean => !this.#ending && owed.length === 0 && this.#tools.busy;
    if (!profile.steers || !maySteer()) return this.#steering;
    this.#steering = this.#steering
      .then(async () => {
        if (!maySteer()) return;
        const brief = this.#shared.forgot ? await this.#turn.currentBrief() : "";
        if (brief) this.#shared.forgot = false;
        const text = [brief, await this.#turn.mailbox.take()].filter(Boolean).join("\n\n");
        if (text && (this.#ending || !(await this.#inject(text)))) owed.push(text);
      })
      .catch((error: Error) => this.cancel({ kind: "crashed", error: error.message }));
    return this.#steering;
  }

  update(update: SessionUpdate): void {
    const sign = this.#shared.profile.read?.(update);
    if (sign) this.sign(sign);
    else if (update.sessionUpdate === "usage_update") this.#count(update);
    else if (update.sessionUpdate === "compaction_update") this.#shared.forgot ||= update.status === "completed";
    else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      this.#answered();
      this.#tools.update(update);
      if (this.#finishing) this.finish();
      else void this.steer();
    } else if (update.sessionUpdate === "agent_thought_chunk") {
      this.#answered();
      this.#turn.observe({ kind: "thinking" });
    } else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      if (this.#errorText === undefined) this.#answered();
      else this.#errorText += update.content.text;
      this.#turn.observe({ kind: "text", text: update.content.text });
    }
  }

  sign(sign: Sign): void {
    if (sign.kind === "usage") this.#spent(sign);
    else if (sign.kind === "compacted") this.#shared.forgot = true;
    else if (sign.kind === "failed") this.#errorText = "";
    else {
      const left = (sign.retryInMs ?? 0) - LIMIT_PATIENCE_MS;
      const end: TurnEnd = { kind: "rate-limited", error: sign.error, retryInMs: left > 0 ? left : undefined };
      this.#limitTimer ??= setTimeout(() => this.cancel(end), LIMIT_PATIENCE_MS);
    }
  }

  async permission({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const request = this.#tools.request(toolCall);
    // An agent does not stop while its request is open, and the user may never answer.
    const reason = request && (await Promise.race([this.#refusal(request), this.#cancelled.promise]));
    if (reason === undefined) await this.steer();
    else {
      this.#ending = true;
      this.#shared.owed.push(reason);
    }
    // Of Codex's two ways to reject, the last ends its turn, so that the reason follows at once.
    const option = options.findLast(({ kind }) => kind === (reason === undefined ? "allow_once" : "reject_once"));
    if (!option || this.#cancelTimer) return { outcome: { outcome: "cancelled" } };
    return { outcome: { outcome: "selected", optionId: option.optionId } };
  }

  async #refusal(request: ToolRequest): Promise<string | undefined> {
    const verdict = hasTool(this.#shared.seat, request.tool)
      ? await this.#turn.permit(request)
      : { allowed: false, reason: "Your role does not have this tool. Go on without it." };
    if (verdict.allowed) return undefined;
    const subject = request.writes?.join(", ") ?? request.command?.slice(0, 200);
    return `Your ${request.tool} call${subject ? ` (${subject})` : ""} was refused and did not run. ${verdict.reason}`;
  }

  /** Waits for the prompt, and for any that mail added to it. */
  async #settled(): Promise<undefined> {
    for (const prompt of this.#prompts) await prompt;
    this.#ending = true;
    await this.#steering;
  }

  #prompt(text: string): void {
    const { agent, meter } = this.#shared;
    const sent = agent.request<PromptResponse>("session/prompt", this.#message(text)).then(
      ({ usage }) => this.#spent(meter.settle(usage?.totalTokens)),
      (failure: Failure) => {
        meter.settle();
        if (agent.closed.aborted) this.#end = { kind: "crashed", error: failure.message };
        else this.#end ??= endOf(failure);
      },
    );
    this.#prompts.push(sent);
  }

  async #inject(text: string): Promise<boolean> {
    if (this.#shared.profile.steers === "prompt") {
      this.#prompt(text);
      return true;
    }
    const params = { ...this.#message(text), _meta: { steering: { idleBehavior: "promptRequired" } } };
    const answer = await this.#shared.agent.request<{ outcome: string }>("_session/steering", params).catch(() => {});
    if (answer?.outcome === "injected") this.#unread.push(text);
    return answer?.outcome === "injected";
  }

  #message(text: string): object {
    // Agents run a prompt that opens with one of these as a command of their own.
    const plain = /^\s*[/$]/.test(text) ? `Message:\n${text}` : text;
    return { sessionId: this.#shared.conversation.sessionId, prompt: [{ type: "text", text: plain }] };
  }

  #answered(): void {
    this.kept ||= !this.#cancelTimer;
    clearTimeout(this.#limitTimer);
    this.#limitTimer = undefined;
    this.#shared.save();
  }

  /** Comes after a model call and its tools, just before the agent reads what was steered in. */
  #count(update: UsageUpdate): void {
    const { meter, profile } = this.#shared;
    if (!this.#ending) this.#unread = [];
    if (profile.compactsSilently && meter.shrank(update)) this.#shared.forgot = true;
    this.#spent(meter.update(update));
    this.#shared.save(update.cost?.amount);
  }

  #spent({ tokens, usd }: { tokens?: number; usd?: number }): void {
    const { model, price } = this.#shared;
    const cost = !usd && tokens && price ? { usd: tokens * price, estimate: true } : { usd };
    if (tokens || usd) this.#turn.observe({ kind: "usage", tokens, ...cost, model });
  }
}
