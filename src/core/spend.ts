export interface Usage {
  tokens?: number;
  usd?: number;
  /** The dollars are not a bill: a subscription pays, or the agent counts only tokens. */
  estimate?: boolean;
  model?: string;
}

export interface Spend {
  turns: number;
  tokens: number;
  usd: number;
  /** The part of `usd` that is estimated. */
  estimatedUsd: number;
  /** Turns whose agent named no price. While there are any, `usd` is only a lower bound. */
  unpricedTurns: number;
  seconds: number;
}

export function noSpend(): Spend {
  return { turns: 0, tokens: 0, usd: 0, estimatedUsd: 0, unpricedTurns: 0, seconds: 0 };
}

export function describeCost({ turns, usd, estimatedUsd, unpricedTurns }: Spend): string {
  if (turns > 0 && usd === 0) return "unknown";
  const dollars = `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}${estimatedUsd > 0 ? " (estimate)" : ""}`;
  return unpricedTurns > 0 ? `${dollars} + unknown` : dollars;
}
