import { isMap } from "../formats/validate.ts";

export type Placeholders = Map<string, string>;

/** Commands and schemas are not text: a goal must never become part of a shell line. */
const VERBATIM = new Set(["run", "agent", "result"]);

/** Replaces each known `{name}` in every text, once, so braces in a goal stay as they are. */
export function fill<Value>(value: Value, placeholders: Placeholders): Value {
  if (typeof value === "string") {
    return value.replace(/(?<!\$)\{(\w+)\}/g, (whole, name: string) => placeholders.get(name) ?? whole) as Value;
  }
  if (Array.isArray(value)) return value.map((item) => fill(item, placeholders)) as Value;
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    VERBATIM.has(key) ? item : fill(item, placeholders),
  ]);
  return Object.fromEntries(entries) as Value;
}

/** Today, where the user is. */
export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
