import { z } from "zod";
import { MAXIMUM } from "../core/plan.ts";

export const text = z.string().trim().min(1, "it is empty");

/** A list, which may be written as its only item. */
export function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.union([z.array(item), item]).transform((value) => (Array.isArray(value) ? value : [value]));
}

/** One of some words, in any letter case. */
export function word<const Word extends string>(words: readonly [Word, ...Word[]]): z.ZodType<Word> {
  const spell = (value: unknown): unknown => words.find((each) => each.toLowerCase() === `${value}`.toLowerCase());
  return z.preprocess((value) => spell(value) ?? value, z.enum(words));
}

/** YAML reads the commands `true` and `false` as booleans. */
export const command = z.union([text, z.boolean()]).transform(String);
export const tier = z.literal([1, 2, 3]).describe("Picks the model when none is named: 1 is the cheapest.");
export const percent = z.number().min(0).max(100);

export const playerKeys = {
  agent: text.optional().describe("claude, codex, gemini, opencode, builtin, seat, acp:<command> or exec:<command>."),
  model: text.optional().describe("A model id, provider/id, or haiku, sonnet or opus."),
  effort: text.optional().describe("The agent's reasoning effort, such as low or high."),
};

// A timer of more than 24.8 days would fire at once.
const seconds = z.number().positive().max(2_000_000);

export const budgetSchema = z.strictObject({
  usd: z.number().positive().optional().describe("Dollars."),
  tokens: z.int().positive().optional(),
  turns: z.int().positive().optional(),
  seconds: seconds.optional().describe("Time spent working, not waiting for the user."),
  agents: z.int().positive().max(MAXIMUM.members).optional().describe("Members working at once."),
});

const limits = budgetSchema.extend({
  checkTimeout: seconds.optional().describe("Seconds for one check."),
  stall: seconds.optional().describe("Seconds that a working member may be silent."),
  startup: seconds.optional().describe("Seconds for an agent to start."),
  shutdownGrace: seconds.or(z.literal(0)).optional().describe("Seconds for members to finish writing."),
  retries: z.int().min(0).max(100).optional().describe("Times that a failed gate goes back to its member."),
  reviewRounds: z.int().positive().max(100).optional().describe("Rounds of review before findings escalate."),
  exchanges: z.int().positive().optional().describe("The longest chain of messages that each answer the last."),
});

const commands = z.record(text, command);

export const configSchema = z
  .strictObject({
    $schema: z.string(),
    checks: commands.describe("Commands that gate every task, by name. They replace the detected ones."),
    commands: commands.describe("Commands that run only where a preset names them: migrate, rollback, coverage."),
    setup: command.describe("Prepares a workspace, such as npm ci."),
    copy: list(text).describe("Ignored files that every workspace gets and that never land."),
    app: command.describe("Starts the project's app on $PORT, for roles with a browser."),
    hooks: z
      .strictObject({ TaskCompleted: list(command), TeammateIdle: list(command) })
      .partial()
      .describe("Commands that get Claude Code's hook JSON on stdin. Exit 2 refuses."),
    limits,
    ...playerKeys,
    roles: z
      .record(text, z.strictObject({ ...playerKeys, tier: tier.optional(), limits: budgetSchema.optional() }))
      .describe("The agent, model and limits of single roles."),
    tiers: z
      .record(text, z.strictObject({ 1: text, 2: text, 3: text }).partial())
      .describe("For each agent, the models of tiers 1 to 3."),
    askBefore: list(text).describe("Globs on tool names or shell commands that need your permission each time."),
    artifacts: text.describe("The folder for specs, plans, research and status notes."),
    reviewTools: commands.describe("Outside review commands, run on every reviewed task that writes code."),
    moduleManifests: z.boolean().describe("Modules carry a header comment that reviewers check."),
    coverage: percent.describe("The percentage of lines that a preset's coverage check asks for. Default: 80."),
    teammateMode: word(["auto", "in-process", "tmux"]).describe("Whether members get a tmux pane each."),
    sandbox: z.boolean().describe("Only your own config can turn it off."),
    baseUrl: z.url().describe("Replaces the provider's endpoint. Only in your own config."),
    notify: command.describe("Runs when a team needs you or ends. Only in your own config."),
  })
  .partial();

export type Config = z.output<typeof configSchema>;
