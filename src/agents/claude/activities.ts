import type { Activity, ToolRequest } from "../driver.ts";
import { detailOf } from "../own-tools.ts";
import type { Block } from "./protocol.ts";
import { TEAM_PREFIX } from "./team-tools.ts";

export function activityOf(block: Block): Activity {
  switch (block.type) {
    case "text":
      return { kind: "text", text: block.text };
    case "tool_use": {
      const tool = block.name.replace(TEAM_PREFIX, "");
      return { kind: "tool-started", id: block.id, tool, detail: detailOf(block.input) };
    }
    case "tool_result": {
      const { content = "" } = block;
      const output = typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
      return { kind: "tool-ended", id: block.tool_use_id, failed: block.is_error === true, output };
    }
    default:
      return { kind: "thinking" };
  }
}

/** Claude Code has made the paths absolute. */
export function requestOf(tool: string, input: Record<string, unknown>): ToolRequest {
  if (tool === "Bash") return { tool, command: String(input.command) };
  if (!["Write", "Edit", "NotebookEdit"].includes(tool)) return { tool };
  return { tool, writes: [String(input.file_path ?? input.notebook_path)] };
}
