import { z } from "zod";
import { clip } from "../../briefs/quote.ts";
import { detachTeam } from "../../team/detach.ts";
import { summarizeTeams } from "../../team/list.ts";
import { stopTeam } from "../../team/operate.ts";
import { readTeam } from "../../team/read.ts";
import { statusText } from "./texts.ts";
import { type ClientTool, teamName, tool } from "./tool.ts";

export const WATCHING: Record<string, ClientTool> = {
  list_teams: tool({
    description: "List this project's teams, the most recently active first.",
    input: z.object({}),
    readOnly: true,
    run: (_, { connection }) =>
      summarizeTeams(connection.settings.request)
        .map(({ team, status, tasks, goal }) => `- ${team} (${status}, ${tasks}): ${JSON.stringify(clip(goal, 120))}`)
        .join("\n") || "This project has no teams. To start one, call propose_team.",
  }),

  team_status: tool({
    description: "Show how a team stands now. To learn when it ends, use wait_for_team.",
    input: z.object({
      team: teamName,
      receipt: z.boolean().optional().describe("Give the receipt, as Markdown for a pull request."),
    }),
    readOnly: true,
    run: ({ team, receipt = false }, { connection }) => statusText(readTeam(connection.team(team).folder), receipt),
  }),

  stop_team: tool({
    description: "Stop a team. Its work is kept, and it can be resumed.",
    input: z.object({ team: teamName }),
    async run({ team }, { connection }) {
      const { folder } = connection.team(team);
      await stopTeam(folder);
      const { team: name, status } = readTeam(folder);
      return `Team ${name} is ${status}.`;
    },
  }),

  resume_team: tool({
    description: "Go on with a team that is at rest.",
    input: z.object({ team: teamName }),
    async run({ team }, { connection }) {
      await detachTeam(connection.team(team).folder, connection.settings.request.env);
      return "Resumed. Call wait_for_team.";
    },
  }),
};
