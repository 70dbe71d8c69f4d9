import { z } from "zod";
import { MAXIMUM } from "../core/plan.ts";
import { command, list, percent, playerKeys, text, tier, word } from "./config-schema.ts";

const name = z
  .union([text, z.number()])
  .transform(String)
  .pipe(z.string().regex(/^[^/\n.][^/\n]*$/, "it cannot start with a dot, or hold a slash or a line break"));
const reference = z.union([text, z.number()]).transform(String);

export const writes = word(["code", "documents", "nothing"]);
export const resultSchema = z.record(z.string(), z.unknown());

const condition = z.record(text, list(z.union([z.string(), z.number(), z.boolean()])));

const check = z.union([
  text.transform((name) => ({ name })),
  z.strictObject({
    name: text.describe("A check or command of the config, or `all` for all of the project's checks."),
    run: command.optional().describe("The command, when the config has none of this name."),
    steps: z.array(text).min(1).optional().describe("Commands of the config, run in order as one check."),
    optional: z.boolean().optional().describe("Left out when the project has no such command."),
    coverage: percent.or(z.literal(true)).optional().describe("Lines to cover; true takes the config's target."),
  }),
]);

const review = z.union([
  text.transform((role) => ({ role })),
  z.strictObject({
    role: text.describe("The reviewer's role, or the name of an outside tool."),
    run: command.optional().describe("An outside review tool, run instead of a member."),
    if: list(word(["changed", "large", "sensitive", "ui"]))
      .optional()
      .describe("Only when the diff shows one of these."),
    stage: z.int().positive().optional().describe("Runs after every lower stage has approved. Default: 1."),
    focus: text.optional().describe("What to aim at."),
  }),
]);

const record = z.union([
  word(["status-note", "learnings", "decision-record"]).transform((kind) => ({ kind })),
  z.discriminatedUnion("kind", [
    z.strictObject({ kind: z.literal(["status-note", "learnings", "decision-record"]) }),
    z.strictObject({ kind: z.literal("file"), path: text, text: z.string() }),
    z.strictObject({
      kind: z.literal("team-index"),
      folder: text,
      type: text,
      mode: text.optional(),
      deliverable: text,
    }),
  ]),
]);

const seat = {
  ...playerKeys,
  tier: tier.optional(),
  skills: list(text).optional().describe("Skills by name, with or without a `plugin:` prefix."),
};
const modes = list(text).optional().describe("Only in these modes.");

const debate = z.strictObject({
  question: text.optional().describe("Default: the task's `do`."),
  options: z.array(reference).optional(),
  debaters: z
    .union([
      z.int().min(2).max(MAXIMUM.members),
      z
        .array(z.strictObject({ member: name.optional(), role: text.optional(), position: text.optional(), ...seat }))
        .min(2),
    ])
    .optional()
    .describe("How many, or who. Default: 3."),
});

const step = z
  .strictObject({
    do: text.describe("The work, or the question."),
    role: text.describe("Who does it."),
    member: name.describe("Tasks of one member share its conversation."),
    squad: name,
    open: z.boolean().describe("Nobody is hired for it: it waits to be claimed or assigned."),
    after: list(reference).describe("The ids of the tasks that must finish first."),
    when: condition.describe("Skipped unless every `<task>.<field>` equals one of its values."),
    modes,
    repo: text.describe("In an umbrella project, the repository's path."),
    criteria: list(text).describe("Acceptance criteria."),
    owns: list(text).describe("Files, folders and globs; ! excludes. Default: whatever no concurrent task owns."),
    writes: writes.describe("Narrows what the role may land."),
    result: resultSchema.describe("A JSON Schema that replaces the role's."),
    checks: list(check).describe("Default: all of the project's."),
    review: list(review).describe("Default: none."),
    red: z.boolean().describe("It must add tests that fail. Its work lands with its dependant's."),
    hold: z.boolean().describe("Its work lands with its dependant's."),
    planFirst: z.boolean().describe("Its member is read-only until a plan is approved."),
    onDemand: z.boolean().describe("Its gates run first, and a member is woken only if they fail."),
    records: list(record).describe("Files that the runtime writes when the task lands."),
    ask: word(["feedback", "decision"]).describe("You answer `do`. --no-feedback skips a feedback question."),
    show: list(text).describe("For `ask`: fields of earlier results that the question shows."),
    use: text.describe("A group made of another preset."),
    mode: text.describe("The mode of the preset in `use`."),
    until: condition.describe("Repeats the group until this holds."),
    rounds: z.int().positive().max(100).describe("The most rounds for `until`. Default: 5."),
    each: text.describe("`<task>.<field>`: a list of planned units. Each becomes a task like this one."),
    strategies: z
      .strictObject({ "per-unit": list(review), integration: list(review), "multi-dimensional": list(review) })
      .partial()
      .describe("For `each`: the reviews that a unit's strategy gets."),
    debate,
    ...seat,
  })
  .partial();

const task = step.extend({
  id: name,
  get tasks() {
    return z.array(task).min(1).optional().describe("A group. Its tasks name each other by their own ids.");
  },
});

const member = z.strictObject({
  name,
  role: text,
  squad: name.optional(),
  purpose: text.optional().describe("What this member is for, beyond its role."),
  modes,
  ...seat,
});

const squad = z.strictObject({
  name,
  topology: word(["mesh", "hub-and-spoke", "pipeline", "tree", "star", "adversarial", "point-to-point"]).optional(),
  leader: name.optional(),
  workers: list(name).optional().describe("In order. Default: the members and tasks that name this squad."),
});

export const presetSchema = z.strictObject({
  $schema: z.string().optional(),
  description: text.optional(),
  lead: z.boolean().optional().describe("Adds the member `lead`, who is woken for decisions."),
  members: z.array(member).max(MAXIMUM.members).optional(),
  squads: z.array(squad).optional(),
  modes: z
    .record(text, z.record(text, reference).nullable())
    .optional()
    .describe("Chosen with --mode; the first is the default. Each key of a mode is a placeholder."),
  interview: z
    .union([z.array(text).min(1), step])
    .optional()
    .describe("Questions for you, or a task, before all others. Dropped for structured input or --no-feedback."),
  context: z.record(text, text).optional().describe("Background for every brief, by title."),
  mapScopes: z.boolean().optional().describe("Maps `owns` onto the repository's real layout."),
  failingBase: word(["repair", "repair-if-named"])
    .optional()
    .describe(
      "Starts on failing checks, to repair them: always, or if the goal speaks of them. Default: you are asked.",
    ),
  branch: z.boolean().optional().describe("False for a team that only reports."),
  tasks: z.array(task).min(1).max(MAXIMUM.tasks),
});

export type Preset = z.output<typeof presetSchema>;
export type PresetTask = z.output<typeof task>;
export type PresetMember = z.output<typeof member>;
export type PresetCheck = Extract<z.output<typeof check>, object> & Partial<z.output<(typeof check.options)[1]>>;
export type Seat = Pick<PresetMember, keyof typeof seat>;
