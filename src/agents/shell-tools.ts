// How an agent with nothing but a shell uses the team tools.
import type { Seat, Turn } from "./driver.ts";

export function toolEnvironment({ team, member, role, endpoint }: Seat, turn: Turn): Record<string, string> {
  return {
    ROPETEAM_TEAM: team,
    ROPETEAM_MEMBER: member,
    ROPETEAM_ROLE: role,
    ROPETEAM_TASK: turn.task ?? "",
    ROPETEAM_URL: endpoint.url,
    ROPETEAM_TOKEN: endpoint.token,
  };
}

/** The member's instructions, with the tools described as commands. */
export function shellInstructions({ instructions, teamTools }: Seat, command: string): string {
  const tools = teamTools.map(
    ({ name, description, input }) => `- ${name}: ${description} Input: ${JSON.stringify(input)}`,
  );
  return `${instructions}\n\n## Team tools\nCall one with: ${command} <name> '<json>' (or give - for the JSON, and pipe it in).\n${tools.join("\n")}`;
}
