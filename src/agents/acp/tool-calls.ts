import path from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Activity, Seat, ToolRequest } from "../driver.ts";
import { hasTool } from "../own-tools.ts";
import type { Profile } from "./profile.ts";

const OUTPUT_KEPT = 10_000;
const TOOL_OF_KIND: Record<string, string> = {
  read: "Read",
  edit: "Edit",
  delete: "Edit",
  move: "Edit",
  search: "Grep",
  execute: "Bash",
  fetch: "WebFetch",
};

interface Call extends ToolCallUpdate {
  teamTool?: string;
  started?: boolean;
  streamed: string;
}

/** The tool calls of a turn. An agent describes each in pieces, and a permission request may carry only its id. */
export class ToolCalls {
  readonly #open = new Map<string, Call>();
  readonly #ended = new Set<string>();
  readonly #seat: Seat;
  readonly #profile: Profile;
  readonly #observe: (activity: Activity) => void;

  constructor(seat: Seat, profile: Profile, observe: (activity: Activity) => void) {
    this.#seat = seat;
    this.#profile = profile;
    this.#observe = observe;
  }

  /** Whether one of the agent's own tools is at work, so that a model call is sure to follow. */
  get busy(): boolean {
    return this.#open.values().some(({ started, teamTool }) => started && !teamTool);
  }

  update(update: ToolCallUpdate): void {
    if (this.#ended.has(update.toolCallId)) return;
    const call = this.#merge(update);
    // A pending call may still lack its input.
    if (call.status !== "pending") this.#start(call);
    if (call.status === "completed" || call.status === "failed") this.#end(call);
  }

  /** What a permission request asks for. Nothing for a team tool, which checks its caller itself. */
  request(update: ToolCallUpdate): ToolRequest | undefined {
    // Codex reads through its shell. A role without one keeps the commands that Codex announced as reading.
    const announced = hasTool(this.#seat, "Bash") ? undefined : this.#open.get(update.toolCallId)?.kind;
    const call = this.#merge({ ...update, kind: announced ?? update.kind });
    this.#start(call);
    if (call.teamTool) return undefined;
    const tool = this.#toolOf(call);
    if (tool === "Bash") return { tool, command: commandOf(call) };
    if (tool !== "Edit" && tool !== "Write") return { tool };
    const diffs = (call.content ?? []).filter((part) => part.type === "diff");
    const files = [...(call.locations ?? []), ...diffs].map((it) => path.resolve(this.#seat.cwd, it.path));
    return { tool, writes: [...new Set(files)] };
  }

  /** Ends the calls that the agent left open. */
  close(): void {
    for (const call of this.#open.values()) this.#end(call);
  }

  #merge(update: ToolCallUpdate): Call {
    const call = this.#open.get(update.toolCallId) ?? { toolCallId: update.toolCallId, streamed: "" };
    // A later title, or that of an edit or a command, is the model's own text and could pass for a team tool.
    if (!this.#open.has(call.toolCallId) && (!TOOL_OF_KIND[update.kind ?? ""] || update._meta?.is_mcp_tool_call)) {
      const title = update.name ?? update.title ?? "";
      call.teamTool = this.#seat.teamTools.find(({ name }) => this.#profile.isTeamTool(title, name))?.name;
    }
    this.#open.set(call.toolCallId, call);
    const delta = update._meta?.terminal_output_delta as { data: string } | undefined;
    call.streamed = (call.streamed + (delta?.data ?? "")).slice(-OUTPUT_KEPT);
    return Object.assign(call, Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)));
  }

  #toolOf({ teamTool, kind, name, title, _meta }: Call): string {
    const tool = teamTool ?? (_meta?.is_mcp_tool_call ? undefined : TOOL_OF_KIND[kind ?? ""]);
    // The protocol has one kind for both.
    if (tool === "Edit" && !hasTool(this.#seat, "Edit")) return "Write";
    return tool ?? name ?? title ?? "tool";
  }

  #start(call: Call): void {
    if (call.started) return;
    call.started = true;
    const tool = this.#toolOf(call);
    const detail = tool === "Bash" ? commandOf(call) : (call.locations?.[0]?.path ?? call.title);
    this.#observe({ kind: "tool-started", id: call.toolCallId, tool, detail: detail ?? "" });
  }

  #end({ toolCallId: id, started, status, content, streamed }: Call): void {
    this.#open.delete(id);
    this.#ended.add(id);
    const texts = (content ?? []).map((part) =>
      part.type === "content" && part.content.type === "text" ? part.content.text : "",
    );
    const output = (texts.join("") || streamed).slice(-OUTPUT_KEPT);
    if (started) this.#observe({ kind: "tool-ended", id, failed: status !== "completed", output });
  }
}

function commandOf({ rawInput, title }: Call): string | undefined {
  const command = (rawInput as { command?: unknown } | undefined)?.command;
  return typeof command === "string" ? command : (title ?? undefined);
}
