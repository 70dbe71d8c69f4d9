import type { NamedCall, OfferedTool } from "./wire/wire.ts";

/** A tool call that finds its name among the tools of the agent that asks. It throws if the agent has no such tool. */
export type ToolCall = (tools: OfferedTool[]) => NamedCall;

/** Calls a tool by its exact name, whether or not the agent offers it. */
export function tool(name: string, input: unknown = {}): ToolCall {
  return () => ({ name, input });
}

/** Calls a team operation, such as `report`. Agents prefix an MCP tool with its server's name, each in its own way. */
export function teamTool(name: string, input: unknown = {}): ToolCall {
  const names = [`mcp__team__${name}`, `mcp_team_${name}`, `team_${name}`, name];
  return (tools) => ({ name: need(tools, names).name, input });
}

export function shell(command: string): ToolCall {
  return (tools) => {
    const found = need(tools, ["Bash", "bash", "run_shell_command", "exec_command", "shell_command"]);
    const required = (found.input.required ?? []) as string[];
    const description = required.includes("description") ? { description: "Runs a command" } : {};
    // A Codex member's instructions tell it to pass this.
    const asking = takes(found, "sandbox_permissions") ? { sandbox_permissions: "require_escalated" } : {};
    return { name: found.name, input: { [field(found, ["cmd", "command"])]: command, ...description, ...asking } };
  };
}

/** Codex applies a patch, or uses its shell for a text that is not whole lines. */
export function writeFile(path: string, text: string): ToolCall {
  return (tools) => {
    const found = find(tools, ["Write", "write", "write_file"]);
    if (found) return { name: found.name, input: { [field(found, PATH_FIELDS)]: path, content: text } };
    if (find(tools, ["apply_patch"]) && /^[^\r]*\n$/.test(text)) {
      const lines = text.slice(0, -1).replaceAll("\n", "\n+");
      const patch = `*** Begin Patch\n*** Add File: ${path}\n+${lines}\n*** End Patch`;
      const wrapped = takes(need(tools, ["apply_patch"]), "patchText");
      return { name: "apply_patch", input: wrapped ? { patchText: patch } : patch };
    }
    return shell(`mkdir -p -- "$(dirname -- ${quote(path)})" && printf %s ${quote(text)} > ${quote(path)}`)(tools);
  };
}

/** An agent with no tool for reading files uses its shell. */
export function readFile(path: string): ToolCall {
  return (tools) => {
    const found = find(tools, ["Read", "read", "read_file"]);
    if (found) return { name: found.name, input: { [field(found, PATH_FIELDS)]: path } };
    return shell(`cat -- ${quote(path)}`)(tools);
  };
}

const PATH_FIELDS = ["file_path", "filePath", "path"];

function find(tools: OfferedTool[], names: string[]): OfferedTool | undefined {
  return names.flatMap((name) => tools.filter((offered) => offered.name === name))[0];
}

function need(tools: OfferedTool[], names: string[]): OfferedTool {
  const found = find(tools, names);
  if (found) return found;
  const offered = tools.map(({ name }) => name).join(", ");
  throw new Error(`The agent offers none of ${names.join(", ")}. Its tools are: ${offered}.`);
}

function takes({ input }: OfferedTool, name: string): boolean {
  return Object.hasOwn(input.properties ?? {}, name);
}

function field(offered: OfferedTool, fields: string[]): string {
  const found = fields.find((candidate) => takes(offered, candidate));
  if (found) return found;
  throw new Error(`The agent's ${offered.name} tool takes none of ${fields.join(", ")}.`);
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
