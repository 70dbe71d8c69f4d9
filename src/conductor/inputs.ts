// What operations take. Each is forgiving about the slips that models make, and strict about meaning.
import { z } from "zod";
import { SEVERITIES } from "../core/findings.ts";
import { type JsonSchema, MAXIMUM } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { REPORT_STATUSES } from "../core/task.ts";

export const TOO_LARGE = `The input is over ${MAXIMUM.fileBytes / 2 ** 20} MB. Put the details in a file, and name the file.`;

const squeeze = (word: string): string => word.toLowerCase().replace(/[^\p{L}\p{N}+#]/gu, "");

function oneOf<const Word extends string>(
  words: readonly [Word, ...Word[]],
  synonyms: Record<string, Word> = {},
): z.ZodType<Word> {
  const spell = (value: unknown): unknown =>
    typeof value === "string"
      ? (words.find((word) => squeeze(word) === squeeze(value)) ?? synonyms[squeeze(value)] ?? value)
      : value;
  return z.preprocess(spell, z.enum(words));
}

export const text = z
  .string()
  .refine((value) => value.trim() !== "", "must not be empty")
  .refine(
    (value) => Buffer.byteLength(value) <= MAXIMUM.messageBytes,
    `is over ${MAXIMUM.messageBytes / 1024} KB; put the details in a file, and name the file`,
  );

export const id = z.preprocess(
  (value) => (typeof value === "number" ? String(value) : value),
  z.string().regex(/^[^\s"<>\p{Cc}]{1,200}$/u, "must be a short name without spaces"),
);

export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (Array.isArray(value) || value === undefined ? value : [value]), z.array(item));
}

const finding = z.object({
  severity: oneOf(SEVERITIES, {
    blocker: "Critical",
    high: "Major",
    important: "Major",
    medium: "Major",
    low: "Minor",
    nit: "Minor",
    suggestion: "Minor",
  }),
  title: text,
  file: z.string().optional(),
  line: z.coerce.number().optional(),
  detail: z.string().optional(),
  id: z.string().optional(),
});

/** Strict, as findings under a misspelt key would otherwise pass for none. */
export const reportInput = z.strictObject({
  status: oneOf(REPORT_STATUSES).describe("APPROVED and NEEDS_REVISION are for reviews."),
  summary: text,
  subject: z.string().optional().describe("If you changed files: a commit subject, under 60 characters."),
  findings: z.array(finding).max(500).optional(),
  result: z.record(z.string(), z.unknown()).optional(),
  accepts: listOf(oneOf(["gate-change", "no-regression-test"]))
    .optional()
    .describe("Only if your brief asks."),
  noRegressionTest: z.string().optional().describe("Only if you were asked for one: why none is possible."),
});

export const taskInput = z.strictObject({
  id,
  do: text.describe("What to do, and what to leave alone."),
  role: z.string().optional().describe("Default: the member's role, or engineer."),
  member: z.string().optional().describe("Default: any free member of the role, or a new one."),
  after: listOf(id).optional(),
  owns: listOf(text).optional().describe("The files, folders and globs that it may change."),
  criteria: listOf(text).optional(),
  review: listOf(z.string()).optional().describe("Roles that must approve it."),
  planFirst: z.boolean().optional().describe("It is read-only until you approve its plan."),
  squad: id.optional(),
  repo: z.string().optional(),
});

export function parseInput<Schema extends z.ZodType>(what: string, schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 8)
    .map(({ path, message }) => `${path.join(".") || "input"}: ${message}`);
  return refuse(`${what} is not valid. ${problems.join("; ")}. Fix that and call again.`);
}

/** Models write null for what they leave out, and sometimes a list or an object as a string of JSON. */
export function tidy(input: unknown, schema: JsonSchema | undefined): unknown {
  const {
    type,
    enum: words,
    properties,
    items,
  } = (schema ?? {}) as {
    type?: unknown;
    enum?: unknown[];
    properties?: Record<string, JsonSchema>;
    items?: JsonSchema;
  };
  if (typeof input === "number" && words?.includes(String(input))) return String(input);
  if (typeof input === "string") {
    if ((type === "object" || type === "array") && /^\s*[[{]/.test(input))
      return tidy(parseOr(input), schema && { ...schema, type: undefined });
    return words?.includes(input)
      ? input
      : (words?.find((word) => typeof word === "string" && squeeze(word) === squeeze(input)) ?? input);
  }
  if (Array.isArray(input)) return input.map((item) => tidy(item, items));
  if (input === null || typeof input !== "object" || !properties) return input;
  const required = (schema?.required ?? []) as string[];
  const given = Object.entries(input).filter(([key, value]) => value !== null || required.includes(key));
  return Object.fromEntries(given.map(([key, value]) => [key, tidy(value, properties[key])]));
}

export function maskSecrets(input: unknown, redact: (text: string) => string): unknown {
  return JSON.parse(JSON.stringify(input ?? {}), (_, value) => (typeof value === "string" ? redact(value) : value));
}

function parseOr(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

export function parseResult(schema: JsonSchema, result: unknown): Record<string, unknown> {
  const what = `The report, whose result must fit ${JSON.stringify(schema, (key, value) => (key === "description" && typeof value === "string" ? undefined : value))},`;
  const { result: parsed } = parseInput(what, z.object({ result: z.fromJSONSchema(schema) }), {
    result: tidy(result ?? {}, schema),
  });
  return parsed as Record<string, unknown>;
}

/** As small as it can be: every request to a model repeats it. */
export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const noise = ["$schema", "additionalProperties", "propertyNames", "pattern", "maxItems"];
  return JSON.parse(JSON.stringify(z.toJSONSchema(schema), (key, value) => (noise.includes(key) ? undefined : value)));
}
