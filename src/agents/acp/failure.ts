import type { TurnEnd } from "../driver.ts";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** HTTP's status, and the protocol's code for an exhausted quota. */
const LIMIT_CODES = [429, -32003];

/** An error of the protocol, or of the connection. */
export interface Failure {
  message: string;
  code?: number;
  data?: { resetsAt?: string };
}

export function endOf({ message, code = 0, data }: Failure): TurnEnd {
  if (!LIMIT_CODES.includes(code) && !isRateLimit(message)) return { kind: "crashed", error: message };
  const untilReset = Date.parse(data?.resetsAt ?? "") - Date.now();
  return { kind: "rate-limited", error: message, retryInMs: untilReset > 0 ? untilReset : statedWait(message) };
}

export function isRateLimit(error: string): boolean {
  return /\b429\b|rate.?limit|usage limit|too many requests|quota|resource.exhausted|overloaded/i.test(error);
}

/** Reads "try again in 20s", "reset after 2h3m4s", "try again at 4:14 PM" and the like. */
export function statedWait(error: string): number | undefined {
  const stated = /(?:again|retry|retrying|resets?) (?:in|after) (.{1,60})/i.exec(error)?.[1] ?? "";
  const parts = [...stated.matchAll(/([\d.]+) ?(ms|[smhd])[a-z]*[ ,]*/gy)];
  const span = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
  const ms = span || untilClock(error);
  return ms > 0 ? Math.ceil(ms) : undefined;
}

/** Codex gives local time without its seconds, and the date unless that is today. */
function untilClock(error: string): number {
  const [, date, time] = /again at (\w+ \d+\w*, \d+ )?(\d+:\d+ [AP]M)/.exec(error) ?? [];
  const day = date?.replace(/(?<=\d)[a-z]+/, "") ?? new Date().toDateString();
  return time ? Date.parse(`${day} ${time}`) + 60_000 - Date.now() : 0;
}
