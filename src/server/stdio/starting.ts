import { z } from "zod";
import { listOf, text } from "../../conductor/inputs.ts";
import { refuse } from "../../core/refusal.ts";
import { listPresets } from "../../planning/preset-commands.ts";
import { checkNameIsFree, createTeam, previewTeam } from "../../team/create.ts";
import { detachTeam } from "../../team/detach.ts";
import { planUnderFreeName, withSandboxSettled } from "../../team/propose.ts";
import { proposalText } from "../../text/proposal.ts";
import { approvalText, plain } from "./texts.ts";
import { type ClientTool, tool } from "./tool.ts";

const optional = (help: string): z.ZodOptional<typeof text> => text.optional().describe(help);
const several = (help: string): z.ZodOptional<z.ZodType<string[]>> => listOf(text).optional().describe(help);

/** All that a client may ask for. Limits, checks, the sandbox, endpoints and commands are the user's to set. */
const request = z.strictObject({
  goal: optional("What to do, with every constraint that the user stated. The team has not seen your conversation."),
  preset: optional("See list_presets. Default: lead, an empty team whose tasks you add."),
  ask: optional("A role, such as skeptic, to run alone on the goal. It reports, and creates no branch."),
  name: optional("Default: from the goal."),
  mode: optional("One of the preset's modes."),
  increment: optional("A SpecWeave increment to take the tasks from."),
  spawnRequest: optional("The file of a SPAWN REQUEST to take the members and tasks from."),
  spec: optional("The file of an existing spec to start from."),
  plan: optional("The file of an existing plan to start from."),
  skip: several("Tasks or reviewers that the user wants left out."),
  addRoles: several("More reviewers or members."),
  removeRoles: several("Roles that the user wants dropped."),
  until: optional("Repeats the work until this is met."),
  base: optional("For ask and review presets: the ref to compare with."),
  paths: several("For ask and review presets: what to look at."),
  includeUncommitted: z.boolean().optional().describe("Start from the working files, not from HEAD."),
  repair: z.boolean().optional().describe("The checks fail now, and making them pass is the task."),
  sonnet: z.boolean().optional().describe("Use the middle tier of models for everyone."),
  agent: z
    .enum(["claude", "codex", "gemini", "opencode", "builtin"])
    .optional()
    .describe("Only if the user names one."),
});

export const STARTING: Record<string, ClientTool> = {
  list_presets: tool({
    description: "List the shapes that a team can have.",
    input: z.object({}),
    readOnly: true,
    run: (_, { connection: { settings } }) =>
      listPresets(settings.request.cwd, settings.request.env)
        .map(({ name, description, modes, problem }) =>
          [`- ${name}:`, problem ?? description, ...(modes.length > 0 ? [`Modes: ${modes.join(", ")}.`] : [])].join(
            " ",
          ),
        )
        .join("\n"),
  }),

  propose_team: tool({
    description: "Plan a team with you as its lead: members, tasks, gates and limits. It starts and spends nothing.",
    input: request,
    readOnly: true,
    async run(asked, { connection, hasDialogs }) {
      const { request: given, yes } = connection.settings;
      if (asked.agent && given.agent && asked.agent !== given.agent)
        refuse("The user has fixed the members' agent in the server's flags. Leave out agent.");
      const preset = asked.preset ?? (asked.ask || asked.increment || asked.spawnRequest ? undefined : "lead");
      const wanted = await planUnderFreeName({ ...asked, preset, ...given, seatLead: true });
      const plan = await withSandboxSettled(wanted);
      const proposal = proposalText(previewTeam(plan), plain);
      await checkNameIsFree(plan, given.env);
      connection.proposals.set(plan.team.toLowerCase(), plan);
      const start = `call start_team with team "${plan.team}"`;
      const next = hasDialogs ? `Then ${start}, which asks them to approve.` : `Once they agree, ${start}.`;
      return `${proposal}\n\nShow the user the members, tasks, gates and notes. ${yes ? `Then ${start}.` : next}`;
    },
  }),

  start_team: tool({
    description: "Start a proposed team. It spends the user's money or quota, and goes on after you have gone.",
    input: z.object({ team: z.string().describe("The name in the proposal.") }),
    async run({ team }, { connection, hasDialogs, reply }) {
      const { proposals, settings } = connection;
      const plan =
        proposals.get(team.toLowerCase()) ??
        refuse(`No team "${team}" is proposed. Call propose_team first, or wait_for_team if it has started.`);
      if (hasDialogs && !settings.yes) {
        const verdict = reply("start");
        if (!verdict) return { id: "start", typed: false, message: approvalText(previewTeam(plan)) };
        if (!verdict.accepted) {
          refuse(
            "The user did not approve, so nothing was started. Ask what they want changed. " +
              "If no dialog can be shown to them, they can give the server --yes, or set ROPETEAM_MCP_YES=1.",
          );
        }
      }
      const folder = await createTeam(plan, settings.request.env);
      proposals.delete(team.toLowerCase());
      connection.meet(plan.team);
      await detachTeam(folder, settings.request.env);
      return `Team ${plan.team} has started. Call wait_for_team. The user can watch with: ropeteam attach ${plan.team}`;
    },
  }),
};
