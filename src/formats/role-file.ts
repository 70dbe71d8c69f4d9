import { realpathSync } from "node:fs";
import path from "node:path";
import { refuse } from "../core/refusal.ts";
import { readText } from "./files.ts";
import { readFrontmatter } from "./frontmatter.ts";
import { type RuntimeKeys, runtimeSchema } from "./role-schema.ts";
import { readToolLimits, type ToolLimits } from "./role-tools.ts";
import { closest, fold } from "./spelling.ts";
import { validate } from "./validate.ts";

/** A Claude Code agent file. */
export interface RoleFile extends ToolLimits {
  name: string;
  file: string;
  description: string;
  prompt: string;
  /** As the file gives it. */
  model?: string;
  effort?: string;
  skills: string[];
  runtime: RuntimeKeys;
}

const RUNTIME_KEYS = Object.keys(runtimeSchema.shape);
const PLAIN_KEYS = ["name", "description", "model", "effort", "skills", "permission", "readOnly", ...RUNTIME_KEYS];
const LIMIT_KEYS = ["disallowedTools", "permissionMode"];
const KEYS = new Map([
  ...[...PLAIN_KEYS, ...LIMIT_KEYS].map((key) => [fold(key), key] as const),
  ...["tools", "tool", "allowedtools", "allowtools"].map((key) => [key, "tools"] as const),
  ...[
    "deniedtools",
    "denytools",
    "blockedtools",
    "forbiddentools",
    "excludetools",
    "excludedtools",
    "disabledtools",
  ].map((key) => [key, "disallowedTools"] as const),
  ["permissions", "permission"],
]);

/** A misspelt limit still limits. */
function recognise(key: string): string | undefined {
  return KEYS.get(fold(key)) ?? closest(key, LIMIT_KEYS);
}

export function readRoleFile(file: string): RoleFile {
  const text = readText(file) ?? refuse(`${file} is a broken link. Repair or remove it.`);
  // Otherwise a repository could put any of the user's files, such as a key, into a prompt.
  if (!/\.md$/i.test(realpathSync(file))) refuse(`${file} links to a file that is not Markdown. Link to a .md file.`);
  const { entries, body } = readFrontmatter(file, text, recognise);
  const keys = Object.fromEntries(entries);
  const description = scalar(keys.description) ?? "";
  if (!body && !description) refuse(`${file} has no prompt. Write the role's instructions in it.`);
  const runtime = Object.fromEntries(entries.filter(([key, value]) => isRuntimeKey(key, value)));
  return {
    name: scalar(keys.name)?.split("\n")[0] ?? nameOfFile(file),
    file,
    description,
    prompt: body || description,
    model: scalar(keys.model)?.split("\n")[0],
    effort: scalar(keys.effort),
    skills: [keys.skills].flat().flatMap((each) => scalar(each)?.match(/[^,\s][^,\n]*/g) ?? []),
    ...readToolLimits(file, entries),
    runtime: validate(runtimeSchema, runtime, (_, cause) => refuse(`${file}: ${cause}`)),
  };
}

/** Other tools use `tier` for ranks of their own, such as `tier: core`. */
function isRuntimeKey(key: string, value: unknown): boolean {
  return RUNTIME_KEYS.includes(key) && (key !== "tier" || value === 1 || value === 2 || value === 3);
}

export function nameOfFile(file: string): string {
  const name = path.basename(file).replace(/(\.agent)?\.md$/i, "");
  return /^agent$/i.test(name) ? path.basename(path.dirname(file)) : name;
}

function scalar(value: unknown): string | undefined {
  return (typeof value === "object" ? "" : String(value ?? "")).trim() || undefined;
}
