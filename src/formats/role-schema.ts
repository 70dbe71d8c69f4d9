import { z } from "zod";
import { budgetSchema, tier, word } from "./config-schema.ts";
import { resultSchema, writes } from "./preset-schema.ts";

/** The keys that Ropeteam adds to the frontmatter of a Claude Code agent file. */
export const runtimeSchema = z
  .object({
    writes: writes.describe("What it may land. Default: code, or nothing without a writing tool."),
    leads: word(["team", "squad"]).describe("It coordinates, and gets those operations."),
    tier,
    blocksAt: word(["Critical", "Major", "Minor"]).describe("As a reviewer: the mildest severity that blocks."),
    adversarial: z.boolean().describe("As a reviewer: fresh every round, and fixes need a regression test."),
    browser: z.boolean().describe("It gets the running app and a browser tool."),
    result: resultSchema.describe("A JSON Schema for `result` in its report."),
    limits: budgetSchema,
  })
  .partial();

export type RuntimeKeys = z.output<typeof runtimeSchema>;
