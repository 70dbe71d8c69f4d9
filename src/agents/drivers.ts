import type { Driver } from "./driver.ts";

/** An agent's code is loaded only when a member uses it. `seats` is the team's own. */
export async function loadDriver(agent: string, seats: Driver): Promise<Driver> {
  if (agent === "seat") return seats;
  if (agent.startsWith("exec:")) return (await import("./exec.ts")).execDriver(agent.slice("exec:".length));
  if (agent === "builtin") return (await import("./builtin/index.ts")).builtin;
  if (agent === "claude") return (await import("./claude/index.ts")).claude;
  return (await import("./acp/index.ts")).acpDriver(agent);
}
