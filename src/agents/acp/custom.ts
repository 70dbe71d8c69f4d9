import { refuse } from "../../core/refusal.ts";
import { userVariables } from "./home.ts";
import { type Profile, TEAM_SERVER } from "./profile.ts";

/** Any program that speaks the plain protocol, started by a shell command. */
export function custom(command: string): Profile {
  return {
    isTeamTool: (title, tool) => new RegExp(`^(mcp_+)?${TEAM_SERVER}[\\W_]+${tool}$`).test(title),
    async prepare(seat) {
      if (seat.player.baseUrl) {
        refuse(`--base-url cannot be passed to "acp:${command}". Give the address in that command instead.`);
      }
      const keys = userVariables(seat, /^(ANTHROPIC|OPENAI|GEMINI)_API_KEY$/, command);
      const env = { ...keys, ROPETEAM_STATE: seat.stateDir };
      return { command: "/bin/sh", args: ["-c", command], env, configured: [] };
    },
  };
}
