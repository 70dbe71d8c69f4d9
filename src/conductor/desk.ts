import { EventEmitter } from "node:events";
import path from "node:path";
import type { Activity, ToolRequest, ToolResult } from "../agents/driver.ts";
import { briefFor } from "../briefs/brief.ts";
import { instructionsFor, skillsOf } from "../briefs/instructions.ts";
import { mailText } from "../briefs/news.ts";
import { openingOf } from "../briefs/opening.ts";
import { paragraphs, plain } from "../briefs/quote.ts";
import { findMember, getLine, getMember, getRole, playerOf } from "../core/lookup.ts";
import type { Member, Message } from "../core/member.ts";
import { consents } from "../core/questions.ts";
import { Refusal, refuse } from "../core/refusal.ts";
import type { Casting, Host, Orders, Seen } from "../executor/executor.ts";
import { newToken } from "../workspace/environment.ts";
import type { Conductor } from "./conductor.ts";
import { maskSecrets } from "./inputs.ts";
import { perform, toolsOf } from "./perform.ts";
import { needsPermission, objection } from "./permit.ts";

export interface DeskOptions {
  /** Masks secrets in what members say. */
  redact(text: string): string;
  onActivity(member: string, activity: Activity | { kind: "prompt"; text: string }): void;
  /** Hears what a member's browser did. */
  onSeen?(member: string, seen: Seen): void;
}

/** Whom a token stands for. */
interface Pass {
  name: string;
  turn: string;
}

/** Where members meet the conductor. A member is known by its token and by nothing that it says. */
export class Desk implements Omit<Host, "url"> {
  readonly #conductor: Conductor;
  readonly #options: DeskOptions;
  readonly #passes = new Map<string, Pass>();
  readonly #tokens = new Map<string, string>();
  /** Members as they will probably be in their next turn, by name. Some have yet to be hired. */
  readonly expected = new Map<string, Member>();
  readonly #news = new EventEmitter().setMaxListeners(0);

  constructor(conductor: Conductor, options: DeskOptions) {
    this.#conductor = conductor;
    this.#options = options;
    conductor.subscribe(({ events }) => {
      for (const event of events) {
        if (event.type === "MessageSent") for (const name of event.to) this.#news.emit(`mail ${name}`);
        if (event.type === "QuestionClosed") this.#news.emit(`answer ${event.question}`, event.decision?.answer);
      }
    });
  }

  memberOf(token: string): Member | undefined {
    const pass = this.#passes.get(token);
    return pass && (findMember(this.#conductor.state, pass.name) ?? this.expected.get(pass.name));
  }

  async casting(name: string, holder = ""): Promise<Casting> {
    return this.#cast(this.expected.get(name) ?? getMember(this.#conductor.state, name), holder);
  }

  /** A member gets a token for each `holder`, so that a machine that has lost its turn cannot act in the next. */
  #cast(member: Member, holder: string): Casting {
    const { state } = this.#conductor;
    const { name } = member;
    const role = getRole(state, member.role);
    const token = this.#tokens.get(`${name} ${holder}`) ?? newToken();
    this.#tokens.set(`${name} ${holder}`, token);
    if (!this.#passes.has(token)) this.#passes.set(token, { name, turn: "" });
    return {
      member: name,
      role: role.name,
      player: playerOf(state, member),
      conversation: member.conversation,
      instructions: instructionsFor(state, member),
      tools: role.leads === "team" && state.plan.delegate ? [] : role.tools,
      disallowedTools: role.disallowedTools,
      teamTools: toolsOf(state, member),
      browser: role.browser,
      readable: skillsOf(state, member).map(({ file }) => path.dirname(file)),
      token,
    };
  }

  async openTurn(id: string, holder = ""): Promise<Orders | undefined> {
    const { state } = this.#conductor;
    const job = state.jobs.get(id);
    if (job?.kind !== "turn") return undefined;
    const member = getMember(state, job.member);
    const casting = this.#cast(member, holder);
    const { turn } = member;
    if (turn?.job !== id) return undefined;
    this.#passes.set(casting.token, { name: member.name, turn: id });
    const { brief, news } = openingOf(state, member);
    this.#options.onActivity(member.name, { kind: "prompt", text: paragraphs(turn.heard.brief && brief, news) });
    const { app } = getLine(state, job.placement.repo).repo;
    return { ...casting, app, task: member.duty?.task, brief, rebrief: turn.heard.brief, news };
  }

  async call(token: string, tool: string, input: unknown): Promise<ToolResult> {
    const pass = this.#passOf(token);
    this.observe(token, { kind: "thinking" });
    const masked = maskSecrets(input, this.#options.redact);
    const { text, refused } = await perform(this.#conductor, pass, tool, masked).then(
      (text) => ({ text, refused: false }),
      (error: Error) => ({
        text: error instanceof Refusal ? error.message : `The team has stopped: ${error.message}`,
        refused: true,
      }),
    );
    const mail = await this.#readMail(pass);
    return { text: paragraphs(plain(text), mail), refused, endsTurn: tool === "report" && !refused && !mail };
  }

  takeMail(token: string): Promise<string | undefined> {
    return this.#readMail(this.#passOf(token));
  }

  onMail(token: string, listener: () => void): () => void {
    const { name } = this.#passOf(token);
    this.#news.on(`mail ${name}`, listener);
    // Mail may have come while the agent was starting.
    if (getMember(this.#conductor.state, name).inbox.length > 0) queueMicrotask(listener);
    return () => this.#news.off(`mail ${name}`, listener);
  }

  async brief(token: string): Promise<string> {
    const { state } = this.#conductor;
    return briefFor(state, getMember(state, this.#passOf(token).name));
  }

  async permit(token: string, request: ToolRequest): ReturnType<Host["permit"]> {
    const { state } = this.#conductor;
    const by = this.#passOf(token);
    const member = getMember(state, by.name);
    const reason = member.turn?.job === by.turn ? objection(state, member, request) : "Your turn is over. Stop now.";
    if (reason) return { allowed: false, reason };
    if (!needsPermission(state, request)) return { allowed: true };
    const action = this.#options.redact(
      [request.tool, request.command, ...(request.writes ?? [])].filter(Boolean).join(" "),
    );
    for (;;) {
      const id = await this.#conductor.submit({ type: "askPermission", action, by });
      if (typeof id !== "string") return { allowed: true };
      const answer = state.questions.has(id)
        ? await new Promise<string | undefined>((resolve) => this.#news.once(`answer ${id}`, resolve))
        : state.decisions.findLast((decision) => decision.id === id)?.answer;
      const stands = answer !== undefined && consents(answer) && member.turn?.job === by.turn;
      if (!stands) return { allowed: false, reason: `The user did not allow it. ${answer ?? ""}` };
    }
  }

  observe(token: string, activity: Parameters<Host["observe"]>[1]): void {
    const { name, turn } = this.#passOf(token);
    if (activity.kind === "seen") {
      if (getMember(this.#conductor.state, name).turn?.job === turn) this.#options.onSeen?.(name, activity.seen);
      return;
    }
    this.#options.onActivity(name, activity);
    if (activity.kind !== "usage") return;
    const { kind: _, ...usage } = activity;
    this.#conductor.post({ type: "recordUsage", member: name, usage });
  }

  #passOf(token: string): Pass {
    const pass = this.#passes.get(token);
    // An agent that was started ahead of its member's hiring can list its tools, and no more.
    return pass && findMember(this.#conductor.state, pass.name)
      ? pass
      : refuse("This token is not one of the team's. Stop now.");
  }

  async #readMail(by: Pass): Promise<string | undefined> {
    const { state } = this.#conductor;
    const member = getMember(state, by.name);
    if (member.inbox.length === 0 || member.turn?.job !== by.turn) return undefined;
    const mail = await this.#conductor.submit({ type: "readMail", by }).catch(() => []);
    const text = mailText(state, mail as Message[]);
    this.#options.onActivity(by.name, { kind: "prompt", text });
    return text || undefined;
  }
}
