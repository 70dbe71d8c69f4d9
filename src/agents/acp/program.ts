import { refuse } from "../../core/refusal.ts";
import type { Seat } from "../driver.ts";
import { agentProblem, findProgram } from "../installed.ts";

/** The user's own program for the seat's agent. */
export function programOf({ player, userEnv }: Seat): string {
  return findProgram(player.agent, userEnv) ?? refuse(String(agentProblem(player, userEnv)));
}
