import { useEffect, useState } from "react";
import type { Spend } from "../../src/core/spend.ts";

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
export const compact = (amount: number): string => COMPACT.format(amount);

export const tokensOf = ({ tokens, turns }: Spend): string => (tokens > 0 || turns === 0 ? compact(tokens) : "unknown");

/** Nothing until an agent has named a price, or has ended a turn without one. */
export function costOf({ spend, cost }: { spend: Spend; cost: string }): string {
  return spend.usd > 0 || spend.tokens > 0 || spend.unpricedTurns > 0 ? cost : "";
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
export const clockTime = (at: number): string => CLOCK.format(at);

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const dateTime = (at: number): string => DATE.format(at);

export const percent = (part: number, whole: number): string => `${whole > 0 ? (100 * part) / whole : 0}%`;

export const shortCommit = (commit: string): string => commit.slice(0, 7);

/** The time, each second while the team runs. For one at rest, time stands at its last step. */
export function useNow({ conducted, activeAt }: { conducted: boolean; activeAt: number }): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = conducted ? setInterval(() => setNow(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [conducted]);
  return conducted ? Math.max(now, activeAt) : activeAt;
}
