import type { Seat } from "./driver.ts";

/** Whether the role has this tool. `Bash(git diff:*)` grants Bash, but forbidding such a pattern does not remove it. */
export function hasTool({ tools, disallowedTools }: Seat, tool: string): boolean {
  const granted = tools?.some((entry) => entry === tool || entry.startsWith(`${tool}(`)) ?? true;
  return granted && !disallowedTools?.includes(tool);
}

/** The coding tools to offer. A shell searches as well as Grep and Glob do, so they would only lengthen each request. */
export function codingTools(seat: Seat): string[] {
  const search = hasTool(seat, "Bash") ? [] : ["Grep", "Glob"];
  return ["Read", "Write", "Edit", "Bash", ...search].filter((tool) => hasTool(seat, tool));
}

/** What a tool call is about, in one line for a person. */
export function detailOf(input: Record<string, unknown>): string {
  const detail = input.command ?? input.file_path ?? input.pattern ?? input.url ?? input.query;
  return typeof detail === "string" ? detail : JSON.stringify(input).slice(0, 200);
}

/** How long a running tool may go on when its session closes: time for a write, but not for a server. */
export function finishingTime(graceMs: number): number {
  return Math.min(graceMs / 2, 3000);
}
