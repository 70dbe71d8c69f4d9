type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;

/** Unlike `structuredClone`, it shares the strings, so that comparing a long output again costs nothing. */
function copy(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copy);
  if (!isObject(value)) return value;
  const fields = { ...value };
  for (const key in fields) fields[key] = copy(fields[key]);
  return fields;
}

function same(one: unknown, other: unknown): boolean {
  if (!isObject(one) || !isObject(other)) return one === other;
  if (Array.isArray(one))
    return Array.isArray(other) && one.length === other.length && one.every((item, n) => same(item, other[n]));
  let count = 0;
  for (const key in one) {
    if (!same(one[key], other[key])) return false;
    count++;
  }
  return count === Object.keys(other).length;
}

/** What a page already has. It keeps copies, as the team's state changes in place. */
export class Sent {
  readonly #values = new Map<string, unknown>();

  /** True if the value is to be sent, which it then counts as. */
  isNew(key: string, value: unknown): boolean {
    if (same(value, this.#values.get(key))) return false;
    this.#values.set(key, copy(value));
    return true;
  }
}
