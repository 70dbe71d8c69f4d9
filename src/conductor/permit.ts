// An early warning for agents that ask before they act. The sandbox and the check on the diff are the enforcement.
import type { ToolRequest } from "../agents/driver.ts";
import { getRole, workOf, writesOf } from "../core/lookup.ts";
import { isLockfile, isManifest } from "../core/manifests.ts";
import type { Member } from "../core/member.ts";
import { trespass } from "../core/scope.ts";
import type { State } from "../core/state.ts";

/** Why the member may not do this, if it may not. */
export function objection(state: State, member: Member, request: ToolRequest): string | undefined {
  const task = workOf(state, member);
  for (const path of request.writes ?? []) {
    if (path.startsWith("../"))
      return "That is outside your workspace. Write in your working directory, or in $TMPDIR.";
    if (task?.spec.planFirst && !task.approvedPlan)
      return "You are read-only until your plan is approved. Call submit_plan.";
    const reason =
      task && writesOf(state, task) !== "nothing" && !mayAddDependency(path) && trespass(state, task, path);
    if (reason) return `${path} is ${reason}. Leave it, or ask for it with request_file. Scratch files go in $TMPDIR.`;
  }
  const { tools = [], disallowedTools = [] } = getRole(state, member.role);
  const commands = commandsIn(request);
  const [granted, forbidden] = [rulesFor(request.tool, tools), rulesFor(request.tool, disallowedTools)];
  const limited = granted.length > 0 && !tools.includes(request.tool);
  const stray = commands.find((each) => matchesAny(forbidden, each) || (limited && !matchesAny(granted, each)));
  return stray && `Your role may not run \`${stray}\`.${limited ? ` It may run: ${granted.join(", ")}.` : ""}`;
}

/** Whether the edit does no more than that shows in the diff, not in the request. */
function mayAddDependency(path: string): boolean {
  return isManifest(path) || isLockfile(path);
}

export function needsPermission(state: State, request: ToolRequest): boolean {
  return [request.tool, ...commandsIn(request)].some((each) => matchesAny(state.plan.askBefore, each));
}

function commandsIn({ command = "" }: ToolRequest): string[] {
  return command.split(/&&|[;|\n`]|\$\(/).flatMap((each) => each.trim() || []);
}

/** The patterns of entries such as `Bash(git diff:*)`. */
function rulesFor(tool: string, entries: string[]): string[] {
  return entries.flatMap((entry) =>
    entry.startsWith(`${tool}(`) ? entry.slice(tool.length + 1, -1).replace(/:\*$/, "*") : [],
  );
}

function matchesAny(patterns: string[], text: string): boolean {
  const literal = (part: string): string => part.replace(/[^\w\s]/g, "\\$&");
  return patterns.some((pattern) =>
    new RegExp(`^${pattern.replace(/ \*$/, "*").split("*").map(literal).join(".*")}$`, "s").test(text),
  );
}
