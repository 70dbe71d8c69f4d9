import { z } from "zod";
import { fold, suggest } from "./spelling.ts";

export type Path = PropertyKey[];

/** Refuses the value at `path`, saying where it is. */
export type RefuseAt = (path: Path, cause: string) => never;

const DEEPEST = 64;
const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "keys with values",
  record: "keys with values",
};

/** Checks a value from a user's file. Keys may differ in case and dashes, and an empty key counts as left out. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  refuseAt: RefuseAt,
): z.output<Schema> {
  const parsed = schema.safeParse(tidy(schema, value, [], refuseAt), { reportInput: true });
  return parsed.success ? parsed.data : explain(parsed.error.issues, [], refuseAt);
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function tidy(schema: z.core.$ZodType, value: unknown, path: Path, refuseAt: RefuseAt): unknown {
  if (path.length > DEEPEST) refuseAt(path, "This is nested too deeply. Flatten it.");
  const inner = (part: z.core.$ZodType, key: PropertyKey, item: unknown): unknown =>
    tidy(part, item, [...path, key], refuseAt);
  if (schema instanceof z.ZodOptional) return tidy(schema.unwrap(), value, path, refuseAt);
  if (schema instanceof z.ZodPipe) return tidy(schema.in, value, path, refuseAt);
  if (schema instanceof z.ZodUnion) {
    const fitting = schema.options.filter((option) => kindOf(option) === kindOfValue(value));
    return fitting[0] && fitting.length === 1 ? tidy(fitting[0], value, path, refuseAt) : value;
  }
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((item, at) => inner(schema.element, at, item));
  if (schema instanceof z.ZodRecord && isMap(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(schema.valueType, key, item)]));
  }
  if (schema instanceof z.ZodObject && isMap(value)) {
    const known = Object.keys(schema.shape);
    const tidied: Record<string, unknown> = {};
    for (const [typed, item] of Object.entries(value)) {
      const key =
        (known.includes(typed) ? typed : known.find((each) => fold(each) === fold(typed))) ??
        refuseAt([...path, typed], `Unknown key "${typed}". ${remedyForKey(typed, known)}`);
      if (key in tidied) refuseAt([...path, typed], `"${key}" is given twice. Keep one.`);
      if (item !== null) tidied[key] = inner(schema.shape[key], key, item);
    }
    return tidied;
  }
  if (typeof value !== "string") return value;
  if (schema instanceof z.ZodBoolean && /^(true|yes|on|false|no|off)$/i.test(value)) return /^(t|y|on)/i.test(value);
  return schema instanceof z.ZodNumber && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

/** What other tools call the same thing. */
const SYNONYMS: Record<string, string> = {
  dependson: "after",
  needs: "after",
  blockedby: "after",
  description: "do",
  prompt: "do",
  name: "id",
  if: "when",
  steps: "tasks",
  budget: "usd",
  maxagents: "agents",
};

function remedyForKey(typed: string, known: string[]): string {
  const synonym = known.find((key) => key === SYNONYMS[fold(typed)]);
  return suggest(synonym ?? typed, known);
}

function kindOf(schema: z.core.$ZodType): string {
  if (schema instanceof z.ZodPipe) return kindOf(schema.in);
  if (schema instanceof z.ZodUnion) return schema.options.some((each) => kindOf(each) === "map") ? "map" : "scalar";
  return schema instanceof z.ZodArray ? "list" : schema instanceof z.ZodObject ? "map" : "scalar";
}

function kindOfValue(value: unknown): string {
  return Array.isArray(value) ? "list" : isMap(value) ? "map" : "scalar";
}

function explain(issues: z.core.$ZodIssue[], above: Path, refuseAt: RefuseAt): never {
  const issue = issues[0] as z.core.$ZodIssue;
  const path = [...above, ...issue.path];
  if (issue.code === "invalid_union" && issue.errors.length > 0) {
    return explain(issue.errors.find(fits) ?? issue.errors.find(isNotList) ?? [issue], path, refuseAt);
  }
  const key = path.findLast((part) => typeof part === "string");
  const subject = key ? `"${key}"` : "The file";
  if (issue.input === undefined) return refuseAt(path, `${subject} is missing. Add it.`);
  return refuseAt(path, `${subject} ${complaint(issue)}`);
}

/** Whether this choice of a union is the one that the user meant: the value has its type. */
function fits([first]: z.core.$ZodIssue[]): boolean {
  if (!first || first.path.length > 0) return true;
  if (first.code === "invalid_union") return first.errors.length === 0 || first.errors.some(fits);
  return first.code !== "invalid_type" && (first.code !== "invalid_value" || kindOfValue(first.input) === "scalar");
}

function isNotList([first]: z.core.$ZodIssue[]): boolean {
  return !(first?.code === "invalid_type" && first.expected === "array");
}

function complaint(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type": {
      if (issue.input === null) return "is empty. Fill it in or remove it.";
      const quote = issue.expected === "string" ? " Put it in quotes." : "";
      return `must be ${KINDS[issue.expected] ?? issue.expected}, not ${JSON.stringify(issue.input).slice(0, 60)}.${quote}`;
    }
    case "invalid_value":
      return `cannot be ${JSON.stringify(issue.input)}. ${suggest(String(issue.input), issue.values.map(String))}`;
    case "too_big":
      return `is over the limit of ${issue.maximum}. Reduce it.`;
    case "too_small":
      if (issue.origin === "string") return "is empty. Fill it in or remove it.";
      if (issue.origin === "array") return `needs at least ${issue.minimum} in its list.`;
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    default:
      return `is not valid: ${issue.message}.`;
  }
}
